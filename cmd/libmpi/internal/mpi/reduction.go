package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/internal/coll"
)

// reduce describes a call whose source and destination have one shape.
func (k *collective) reduce(source uintptr, d data, op handle, takes, gives bool) {
	if !takes && !gives { // a bystander of an intercommunicator, who need not pass anything
		return
	}
	t := k.operate(op, d.datatype)
	operand := func(address uintptr) region { return data{address, d.count, d.datatype}.check().as(t) }
	inPlace := (takes || k.call.Kind == coll.Exscan) && gives && k.inPlace(source)
	switch {
	case inPlace && takes:
		k.call.Dst = k.both(operand(d.address))
		k.call.Src = k.call.Dst
		return
	case inPlace:
		source = d.address
	case takes:
		k.call.Dst = k.into(operand(d.address).sink())
	}
	if gives {
		k.call.Src = k.from(operand(source))
		k.distinct()
	}
}

// operate sets the call's operator, and returns the type as which its operands travel.
func (k *collective) operate(op, h handle) *dataType {
	t := datatypes.get(h)
	k.call.Op, k.call.Type = operators.get(op).on(t)
	return t.operand()
}

func (r region) as(t *dataType) region {
	r.dataType = t
	return r
}

func Reduce(k *collective, source uintptr, d data, op handle, root int) {
	k.begin(coll.Reduce, "Reduce")
	isRoot, isLeaf := k.roles(root)
	k.reduce(source, d, op, isRoot, isLeaf)
}

func Allreduce(k *collective, source uintptr, d data, op handle) {
	k.begin(coll.Allreduce, "Allreduce")
	k.reduce(source, d, op, true, true)
}

func Scan(k *collective, source uintptr, d data, op handle) {
	k.begin(coll.Scan, "Scan")
	k.reduce(source, d, op, true, true)
}

func Exscan(k *collective, source uintptr, d data, op handle) {
	k.begin(coll.Exscan, "Exscan")
	k.reduce(source, d, op, k.comm.Rank() > 0, true)
}

func ReduceScatterBlock(k *collective, source uintptr, d data, op handle) {
	k.reduceScatter(source, d.address, slices.Repeat([]int{d.count}, k.comm.Size()), d.datatype, op)
}

func ReduceScatter(k *collective, source, dest uintptr, counts array, t *dataType, op handle) {
	k.reduceScatter(source, dest, counts.read(k.comm.Size()), t.handle, op)
}

func (k *collective) reduceScatter(source, dest uintptr, counts []int, h, op handle) {
	parts, t := k.beginVaried(coll.ReduceScatter, "Reduce_scatter"), k.operate(op, h)
	total := 0
	for _, count := range counts {
		requireNotNegative(MPI_ERR_COUNT, "a count", count)
		total, parts.Counts = total+count, append(parts.Counts, count*t.Size()/k.call.Type.Size)
	}
	mine := data{dest, counts[k.comm.Rank()], h}.check().as(t)
	if k.inPlace(source) { // the result goes to the start of the buffer, which other ranks may still be reading
		source, k.call.Dst = dest, k.into(mine.stage(make([]byte, mine.bytes())))
	} else {
		k.call.Dst = k.into(mine.sink())
	}
	k.call.Src = k.from(data{source, total, h}.check().as(t))
}

func ReduceLocal(source uintptr, d data, op *operator) {
	t := datatypes.get(d.datatype)
	combiner, _ := op.on(t)
	lower, upper := data{source, d.count, d.datatype}.check().as(t.operand()).source(), d.check().as(t.operand()).loaded()
	if len(lower) == 0 {
		return
	}
	if source == d.address {
		raise(MPI_ERR_BUFFER, "the two buffers are the same")
	}
	combiner.Combine(upper.bytes, lower, upper.bytes)
	upper.deliver()
}
