package collectives

import (
	"cmp"
	"errors"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// ReduceValue gives the root f(f(v0, v1), v2) and so on over all ranks, and the other ranks the zero value.
// v is any value that [comm.SendValue] takes. f runs on the root, and must not keep or change its arguments.
func ReduceValue[T any](c *comm.Comm, v T, f func(lower, upper T) T, root int) (result T, err error) {
	const op = "ReduceValue"
	span := observe.Begin()
	result, sent, err := reduceValues(c, op, coll.Gather, coll.Gatherv, v, f, root)
	span.Moved(op, root, comm.Undefined, sent)
	return result, err
}

// AllreduceValue is [ReduceValue] to every rank. Rank 0 folds, and all get copies of its result, so they agree even if f
// ranges over a map. On an intercommunicator each rank folds the other group's values itself.
func AllreduceValue[T any](c *comm.Comm, v T, f func(lower, upper T) T) (result T, err error) {
	const op, root = "AllreduceValue", 0
	span, sent := observe.Begin(), 0
	defer func() { span.Moved(op, comm.Undefined, comm.Undefined, sent) }()
	if inner(c).IsInter() {
		result, sent, err = reduceValues(c, op, coll.Allgather, coll.Allgatherv, v, f, root)
		return result, err
	}
	folded := false
	defer func() {
		if !folded { // f has panicked, and the others wait for its result
			_, _ = bcastEncoded(c, op, pack(nil, fault.New(fault.Mismatch, "the function has panicked on rank %d", root)), root)
		}
	}()
	result, sent, err = reduceValues(c, op, coll.Gather, coll.Gatherv, v, f, root)
	folded = true
	// Every rank goes on, whatever has failed: the others may not know of it yet.
	var data []byte
	if failure, ok := errors.AsType[*comm.OpError](err); ok && isRoot(c, root) {
		data = pack(nil, failure.Err)
	} else if isRoot(c, root) {
		data = pack(value.Encode(result))
	}
	data, bcastErr := bcastEncoded(c, op, data, root)
	if err = cmp.Or(err, bcastErr); err != nil {
		return *new(T), err
	}
	result, err = unpack[T](data)
	return result, failed(c, op, err)
}

// reduceValues gathers the values, and folds them wherever they arrive.
func reduceValues[T any](c *comm.Comm, op string, first, second coll.Kind, v T, f func(lower, upper T) T, root int) (result T, sent int, err error) {
	var values []T
	if f == nil && root != comm.ProcNull { // it travels in place of the value
		values, err = exchangeValues[T](c, op, first, second, [][]elem.Encoded{elem.Slice[elem.Encoded](pack(nil, coll.ErrNilOp))}, coll.ErrNilOp, root)
	} else {
		values, sent, err = gatherValues(c, op, first, second, v, root)
	}
	if len(values) == 0 {
		return result, sent, err
	}
	result = values[0]
	for _, upper := range values[1:] {
		result = f(result, upper)
	}
	return result, sent, nil
}
