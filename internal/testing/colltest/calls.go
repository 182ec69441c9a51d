package colltest

import (
	"slices"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

type call[T comparable] struct {
	name string
	try  func(*trial[T])
}

func calls[T comparable](inter bool) []call[T] {
	all := []call[T]{
		{"Barrier", barrier[T]}, {"Bcast", bcast[T]}, {"Reduce", reduce[T]}, {"Allreduce", allreduce[T]},
		{"ReduceScatter", reduceScatter[T]}, {"Gather", gather[T]}, {"Scatter", scatter[T]}, {"Allgather", allgather[T]},
		{"Alltoall", alltoall[T]}, {"Gatherv", gatherv[T]}, {"Scatterv", scatterv[T]}, {"Allgatherv", allgatherv[T]},
		{"Alltoallv", alltoallv[T]}, {"a One, Append or Value form", convenience[T]},
	}
	if inter {
		return all
	}
	return append(all, []call[T]{
		{"Scan", scan[T]}, {"Exscan", exscan[T]}, {"NeighborAllgather", neighborAllgather[T]}, {"NeighborAlltoall", neighborAlltoall[T]},
	}...)
}

func barrier[T comparable](x *trial[T]) {
	x.run(func() error { return collectives.Barrier(x.c) }, func() comm.Request { return collectives.Ibarrier(x.c) })
}

func bcast[T comparable](x *trial[T]) {
	r, buf := x.role(), x.unused()
	if r.root {
		buf = x.holding(x.mine(0, x.n))
	} else if r.leaf {
		buf = x.expecting(x.theirs(r.rank, 0, x.n))
	}
	x.run(func() error { return collectives.Bcast(x.c, buf.got, r.arg) },
		func() comm.Request { return collectives.Ibcast(x.c, buf.got, r.arg) })
}

// folding tries a reduction whose result on this rank is that of the first ranks, if any.
func (x *trial[T]) folding(ranks int,
	call func(*comm.Comm, []T, []T, collectives.Op[T]) error, start func(*comm.Comm, []T, []T, collectives.Op[T]) comm.Request,
) {
	dst, src := x.unused(), x.holding(x.mine(0, x.n))
	if ranks > 0 {
		dst = x.result(x.serial(ranks, x.n), src, 0)
	} else if x.inPlace {
		dst = src
	}
	x.run(func() error { return call(x.c, dst.got, src.got, x.Op) }, func() comm.Request { return start(x.c, dst.got, src.got, x.Op) })
}

func scan[T comparable](x *trial[T]) { x.folding(x.c.Rank()+1, collectives.Scan, collectives.Iscan) }

func exscan[T comparable](x *trial[T]) {
	x.folding(x.c.Rank(), collectives.Exscan, collectives.Iexscan)
}

func allreduce[T comparable](x *trial[T]) {
	x.folding(x.others, collectives.Allreduce, collectives.Iallreduce)
}

func reduce[T comparable](x *trial[T]) {
	r, dst, src := x.role(), x.unused(), x.unused()
	if r.leaf {
		src = x.holding(x.mine(0, x.n))
	}
	if r.root {
		dst = x.result(x.serial(x.others, x.n), src, 0)
	}
	x.run(func() error { return collectives.Reduce(x.c, dst.got, src.got, x.Op, r.arg) },
		func() comm.Request { return collectives.Ireduce(x.c, dst.got, src.got, x.Op, r.arg) })
}

func reduceScatter[T comparable](x *trial[T]) {
	size, rank := x.c.Size(), x.c.Rank()
	var counts []int
	total, cuts := x.n, []int{0, x.n}
	if x.salt%3 == 0 { // equal blocks on both sides
		unit := size
		if x.c.IsInter() {
			unit *= x.others
		}
		total = (x.n + unit - 1) / unit * unit
		cuts = nil
		for r := range size + 1 {
			cuts = append(cuts, r*total/size)
		}
	} else {
		for r := range size - 1 {
			cuts = append(cuts, x.length(x.side, r, 0))
		}
		slices.Sort(cuts)
		for r := range size {
			counts = append(counts, cuts[r+1]-cuts[r])
		}
	}
	src := x.holding(x.mine(0, total))
	dst := x.result(x.serial(x.others, total)[cuts[rank]:cuts[rank+1]], src, cuts[rank])
	x.run(func() error { return collectives.ReduceScatter(x.c, dst.got, src.got, counts, x.Op) },
		func() comm.Request { return collectives.IreduceScatter(x.c, dst.got, src.got, counts, x.Op) })
}

// each lists a block for every rank on the other side.
func (x *trial[T]) each(block func(rank int) []T) (blocks [][]T) {
	for rank := range x.others {
		blocks = append(blocks, block(rank))
	}
	return blocks
}

// gathering returns the buffers of a gather of equal blocks.
func (x *trial[T]) gathering(gives, takes bool) (dst, src buffer[T]) {
	dst, src = x.unused(), x.unused()
	if x.inPlace = x.inPlace && takes; takes {
		dst = x.expecting(slices.Concat(x.each(func(rank int) []T { return x.theirs(rank, 0, x.equalLength(x.otherSide, gives)) })...))
	}
	if gives {
		src = x.source(x.mine(0, x.equalLength(x.side, takes)), func() buffer[T] { return dst.part(x.c.Rank()*x.n, x.n) })
	}
	return dst, src
}

// equalLength is the length of a side's blocks. Where data goes both ways, the two sides need not have the same.
func (x *trial[T]) equalLength(side int, bothWays bool) int {
	if bothWays && side == 1 {
		return x.length(side, 0, 0)
	}
	return x.n
}

func gather[T comparable](x *trial[T]) {
	r := x.role()
	dst, src := x.gathering(r.leaf, r.root)
	x.run(func() error { return collectives.Gather(x.c, dst.got, src.got, r.arg) },
		func() comm.Request { return collectives.Igather(x.c, dst.got, src.got, r.arg) })
}

func allgather[T comparable](x *trial[T]) {
	dst, src := x.gathering(true, true)
	x.run(func() error { return collectives.Allgather(x.c, dst.got, src.got) },
		func() comm.Request { return collectives.Iallgather(x.c, dst.got, src.got) })
}

func scatter[T comparable](x *trial[T]) {
	r, dst, src := x.role(), x.unused(), x.unused()
	if x.inPlace = x.inPlace && r.root; r.root {
		src = x.holding(slices.Concat(x.each(func(rank int) []T { return x.mine(rank, x.n) })...))
	}
	if r.leaf {
		dst = x.result(x.theirs(r.rank, x.c.Rank(), x.n), src, x.c.Rank()*x.n)
	}
	x.run(func() error { return collectives.Scatter(x.c, dst.got, src.got, r.arg) },
		func() comm.Request { return collectives.Iscatter(x.c, dst.got, src.got, r.arg) })
}

func alltoall[T comparable](x *trial[T]) {
	out, in := x.equalLength(x.side, true), x.equalLength(x.otherSide, true)
	src := x.holding(slices.Concat(x.each(func(rank int) []T { return x.mine(rank, out) })...))
	dst := x.result(slices.Concat(x.each(func(rank int) []T { return x.theirs(rank, x.c.Rank(), in) })...), src, 0)
	x.run(func() error { return collectives.Alltoall(x.c, dst.got, src.got) },
		func() comm.Request { return collectives.Ialltoall(x.c, dst.got, src.got) })
}
