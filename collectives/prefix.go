package collectives

import (
	"cmp"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/simd"
)

// ExscanTotal is [ExscanOne] and [AllreduceOne] in the time of one: where this rank's part starts, and how long the whole is.
func ExscanTotal[T any](c *comm.Comm, v T, op Op[T]) (before, total T, err error) {
	const name = "ExscanTotal"
	span := observe.Begin()
	before, total, err = exscanTotal(c, name, v, op, nil)
	span.Moved(name, comm.Undefined, comm.Undefined, elem.Of[T]().Size)
	return before, total, err
}

// PrefixSum treats the ranks' src, which may have any lengths, as one array in rank order. It sets dst[i] to the sum of
// all elements before src[i], and returns the sum of all. dst has src's length, and may be src. Sums wrap as Go's do.
//
// It reads src twice and writes dst once, and writes nothing if it fails.
func PrefixSum[T Integer](c *comm.Comm, dst, src []T) (total T, err error) {
	const name = "PrefixSum"
	to, from := elem.Bytes(dst), elem.Bytes(src)
	defer observe.Begin().Moved(name, comm.Undefined, comm.Undefined, len(from))
	var refusal error
	if len(dst) != len(src) {
		refusal = fault.New(fault.Count, "the destination has %d elements, and needs %d", len(dst), len(src))
	} else if elem.Overlap(to, from) && !elem.Same(to, from) {
		refusal = fault.New(fault.Buffer, "the destination and the source overlap, but are not the same slice")
	}
	var own T
	alone := inner(c).Size() == 1 // then nobody needs the total before the scan gives it
	if !alone && refusal == nil {
		own = simd.Total(src)
	}
	before, total, err := exscanTotal(c, name, own, Sum, refusal)
	if err != nil {
		return 0, err
	}
	if end := simd.Exscan(dst, src, before); alone {
		total = end
	}
	return total, nil
}

// exscanTotal gathers the operands on every rank, and folds them there. A short scan reads each of them too.
func exscanTotal[T any](c *comm.Comm, name string, v T, op Op[T], refusal error) (before, total T, err error) {
	own, t := inner(c), elem.Of[T]()
	switch refusal = cmp.Or(refusal, t.Err); {
	case refusal != nil:
	case own.IsInter():
		refusal = coll.ErrNoScan
	case op == nil:
		refusal = coll.ErrNilOp
	}
	if refusal != nil {
		return before, total, runPart(c, name, coll.Refusal(refusal))
	}
	ranks := own.Size()
	room := elem.Slice[T](own.Scratch((ranks + 1) * t.Size))
	all, mine := room[:ranks], room[ranks:]
	mine[0] = v
	if err := runPart(c, name, movement(&coll.Call{Mode: coll.Folding}, coll.Allgather, all, mine, 0)); err != nil {
		return before, total, err
	}
	for rank := 1; rank < ranks; rank++ {
		if rank == own.Rank() {
			before = all[0]
		}
		op(all[:1], all[:1], all[rank:][:1])
	}
	return before, all[0], nil
}
