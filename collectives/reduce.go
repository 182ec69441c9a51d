package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/fault"
)

// Reduce sets dst on the root to the fold of src over all ranks, element by element.
func Reduce[T any](c *comm.Comm, dst, src []T, op Op[T], root int) error {
	return run(c, "Reduce", reduction(new(coll.Call), coll.Reduce, dst, src, op, root))
}

// Ireduce starts a [Reduce].
func Ireduce[T any](c *comm.Comm, dst, src []T, op Op[T], root int) comm.Request {
	return start(c, "Ireduce", reduction(new(coll.Call), coll.Reduce, dst, src, op, root))
}

// Allreduce is [Reduce] to every rank. All get the same bits.
func Allreduce[T any](c *comm.Comm, dst, src []T, op Op[T]) error {
	return run(c, "Allreduce", reduction(new(coll.Call), coll.Allreduce, dst, src, op, 0))
}

// Iallreduce starts an [Allreduce].
func Iallreduce[T any](c *comm.Comm, dst, src []T, op Op[T]) comm.Request {
	return start(c, "Iallreduce", reduction(new(coll.Call), coll.Allreduce, dst, src, op, 0))
}

// AllreduceOne is [Allreduce] of a single value.
func AllreduceOne[T any](c *comm.Comm, v T, op Op[T]) (T, error) {
	return one(c, "AllreduceOne", coll.Allreduce, v, op)
}

// ReduceScatter folds src over all ranks, and gives rank r the next counts[r] elements of the result.
// All ranks pass the same counts, or nil for equal blocks. In place, dst is the rank's own block of src.
func ReduceScatter[T any](c *comm.Comm, dst, src []T, counts []int, op Op[T]) error {
	return run(c, "ReduceScatter", withCounts(reduction(new(coll.Call), coll.ReduceScatter, dst, src, op, 0), counts))
}

// IreduceScatter starts a [ReduceScatter].
func IreduceScatter[T any](c *comm.Comm, dst, src []T, counts []int, op Op[T]) comm.Request {
	return start(c, "IreduceScatter", withCounts(reduction(new(coll.Call), coll.ReduceScatter, dst, src, op, 0), counts))
}

func withCounts(call *coll.Call, counts []int) *coll.Call {
	call.Parts = coll.NewParts()
	call.Parts.Counts = append(call.Parts.Counts, counts...)
	if counts != nil && len(counts) == 0 {
		call.Parts.Err = errNoCounts
	}
	return call
}

var errNoCounts = fault.New(fault.Count, "counts is empty, and not nil")
