package mpi

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/topo"
)

func Bcast(k *collective, d data, root int) {
	k.begin(coll.Bcast, "Bcast")
	if isRoot, isLeaf := k.roles(root); isRoot {
		k.call.Src = k.from(d.check())
		k.call.Dst = k.call.Src
	} else if isLeaf {
		k.call.Dst = k.into(d.check().sink())
		k.call.Src = k.call.Dst
	}
}

// own is this rank's block of a buffer that has one for each.
func (k *collective) own(all []byte) []byte {
	n := len(all) / k.others()
	return all[k.comm.Rank()*n:][:n]
}

func (k *collective) gather(out, in data, takes, gives bool) {
	switch {
	case takes && gives && k.inPlace(out.address):
		k.call.Dst = k.both(in.check().times(k.others()))
		k.call.Src = k.own(k.call.Dst)
		return
	case takes:
		k.call.Dst = k.into(in.check().times(k.others()).sink())
	}
	if gives {
		k.call.Src = k.from(out.check())
	}
}

func Gather(k *collective, out, in data, root int) {
	k.begin(coll.Gather, "Gather")
	isRoot, isLeaf := k.roles(root)
	k.gather(out, in, isRoot, isLeaf)
}

func Allgather(k *collective, out, in data) {
	k.begin(coll.Allgather, "Allgather")
	k.gather(out, in, true, true)
}

func Scatter(k *collective, out, in data, root int) {
	k.begin(coll.Scatter, "Scatter")
	isRoot, isLeaf := k.roles(root)
	if isRoot {
		k.call.Src = k.from(out.check().times(k.others()))
	}
	if isRoot && isLeaf && in.inPlace() {
		k.call.Dst = k.own(k.call.Src)
	} else if isLeaf {
		k.call.Dst = k.into(in.check().sink())
	}
}

func Alltoall(k *collective, out, in data) {
	k.begin(coll.Alltoall, "Alltoall")
	if all := in.check().times(k.others()); k.inPlace(out.address) {
		k.call.Dst = k.both(all)
		k.call.Src = k.call.Dst
	} else {
		k.call.Dst, k.call.Src = k.into(all.sink()), k.from(out.check().times(k.others()))
		k.distinct()
	}
}

// beginVaried is begin for a call whose blocks are slices of their own.
func (k *collective) beginVaried(kind coll.Kind, name string) *coll.Parts {
	k.begin(kind, name)
	k.call.Parts = coll.NewParts()
	return k.call.Parts
}

// receive adds regions to the call's destination. They are loaded if the call reads them too, or may leave some alone.
func (k *collective) receive(regions []region, load bool) {
	for _, r := range regions {
		if load {
			k.call.Parts.Dst = append(k.call.Parts.Dst, k.both(r))
		} else {
			k.call.Parts.Dst = append(k.call.Parts.Dst, k.into(r.sink()))
		}
	}
}

func (k *collective) send(regions []region) {
	for _, r := range regions {
		k.call.Parts.Src = append(k.call.Parts.Src, k.from(r))
	}
}

func (k *collective) gatherv(out data, in blocks, takes, gives bool) {
	inPlace := takes && gives && k.inPlace(out.address)
	if takes {
		k.receive(in.check(k.others()), inPlace)
	}
	if inPlace {
		k.call.Src = k.call.Parts.Dst[k.comm.Rank()]
	} else if gives {
		k.call.Src = k.from(out.check())
	}
}

func Gatherv(k *collective, out data, in blocks, root int) {
	k.beginVaried(coll.Gatherv, "Gatherv")
	isRoot, isLeaf := k.roles(root)
	k.gatherv(out, in, isRoot, isLeaf)
}

func Allgatherv(k *collective, out data, in blocks) {
	k.beginVaried(coll.Allgatherv, "Allgatherv")
	k.gatherv(out, in, true, true)
}

func Scatterv(k *collective, out blocks, in data, root int) {
	parts := k.beginVaried(coll.Scatterv, "Scatterv")
	isRoot, isLeaf := k.roles(root)
	if isRoot {
		k.send(out.check(k.others()))
	}
	if isRoot && isLeaf && in.inPlace() {
		k.call.Dst = parts.Src[root]
	} else if isLeaf {
		k.call.Dst = k.into(in.check().sink())
	}
}

func Alltoallv(k *collective, out, in blocks) {
	parts, inPlace := k.beginVaried(coll.Alltoallv, "Alltoallv"), k.inPlace(out.address)
	if k.receive(in.check(k.others()), inPlace); inPlace {
		parts.Src = append(parts.Src, parts.Dst...)
	} else {
		k.send(out.check(k.others()))
	}
}

// beginNeighbors returns how many blocks come in, and how many go out.
func (k *collective) beginNeighbors(kind coll.Kind, name string, source uintptr) (ins, outs int) {
	k.beginVaried(kind, name)
	t := k.comm.engine().Topology()
	if t == nil {
		must(topo.ErrNone)
	}
	if source == MPI_IN_PLACE {
		raise(MPI_ERR_ARG, "MPI_IN_PLACE is not allowed among neighbours")
	}
	return len(t.Routes().In), len(t.Routes().Out)
}

// row is n blocks like d, end to end.
func (d data) row(n int) []region {
	regions := make([]region, n)
	for i := range regions {
		regions[i] = d.check().shifted(i * d.count)
	}
	return regions
}

func NeighborAllgather(k *collective, out, in data) {
	ins, outs := k.beginNeighbors(coll.NeighborAllgather, "Neighbor_allgather", out.address)
	k.shareWithNeighbors(out, outs, in.row(ins))
}

func NeighborAllgatherv(k *collective, out data, in blocks) {
	ins, outs := k.beginNeighbors(coll.NeighborAllgather, "Neighbor_allgatherv", out.address)
	k.shareWithNeighbors(out, outs, in.check(ins))
}

func (k *collective) shareWithNeighbors(out data, outs int, in []region) {
	if k.receive(in, true); outs > 0 {
		k.call.Src = k.from(out.check())
	}
}

func NeighborAlltoall(k *collective, out, in data) {
	ins, outs := k.beginNeighbors(coll.NeighborAlltoall, "Neighbor_alltoall", out.address)
	k.receive(in.row(ins), true)
	k.send(out.row(outs))
}

func NeighborAlltoallv(k *collective, out, in blocks) {
	ins, outs := k.beginNeighbors(coll.NeighborAlltoall, "Neighbor_alltoallv", out.address)
	k.receive(in.check(ins), true)
	k.send(out.check(outs))
}
