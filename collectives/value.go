package collectives

import (
	"fmt"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// A value that cannot be encoded travels as its error, so that every rank that needs it says why, and the communicator stays good.

// BcastValue gives every rank the root's v, which is any value that [comm.SendValue] takes.
// The root, and the rest of its group on an intercommunicator, get their own v back.
func BcastValue[T any](c *comm.Comm, v T, root int) (result T, err error) {
	const op = "BcastValue"
	var data []byte
	span := observe.Begin()
	defer func() { span.Moved(op, root, comm.Undefined, len(data)) }()
	own := inner(c)
	if failure := own.Usable(op); failure != nil {
		return result, (*comm.OpError)(failure)
	}
	gives, _, _ := own.Roles(root) // the first call refuses a bad one, in its turn
	if gives {
		data = fault.Pack(value.Encode(v))
	}
	length := []int{len(data)}
	if err := measure(c, op, coll.Bcast, length, length, root); err != nil {
		return result, err
	}
	if !gives {
		data = make([]byte, max(length[0], 0))
	}
	encoded := elem.Slice[elem.Encoded](data)
	if err := runPart(c, op, movement(new(coll.Call), coll.Bcast, encoded, encoded, root)); err != nil {
		return result, err
	}
	if root == comm.ProcNull {
		return v, nil
	}
	if data, err = fault.Unpack(data); err == nil && !gives {
		v, err = value.Decode[T](data)
	}
	if err != nil {
		return result, (*comm.OpError)(own.Failure(op, err))
	}
	return v, nil
}

// GatherValue gives the root every rank's v, in rank order, and the other ranks nil. See [BcastValue].
func GatherValue[T any](c *comm.Comm, v T, root int) ([]T, error) {
	return gatherValues(c, "GatherValue", coll.Gather, coll.Gatherv, v, root)
}

// AllgatherValue is [GatherValue] to every rank.
func AllgatherValue[T any](c *comm.Comm, v T) ([]T, error) {
	return gatherValues(c, "AllgatherValue", coll.Allgather, coll.Allgatherv, v, 0)
}

func gatherValues[T any](c *comm.Comm, op string, first, second coll.Kind, v T, root int) (values []T, err error) {
	var mine []byte
	var unsent error
	span := observe.Begin()
	if root != comm.Root && root != comm.ProcNull {
		mine, unsent = value.Encode(v)
	}
	defer span.Moved(op, first.Root(root), comm.Undefined, len(mine))
	all, counts, err := appending(c, op, first, second, nil, [][]elem.Encoded{elem.Slice[elem.Encoded](fault.Pack(mine, unsent))}, root)
	if err != nil {
		return nil, err
	}
	if unsent != nil {
		return nil, (*comm.OpError)(inner(c).Failure(op, unsent))
	}
	for rank, n := range counts {
		data, err := fault.Unpack(elem.Bytes(all[:n]))
		if all = all[n:]; err == nil {
			v, err = value.Decode[T](data)
		}
		if err != nil {
			return nil, &comm.OpError{Op: op, Rank: c.Rank(), Peer: rank, Err: fmt.Errorf("the value of rank %d: %w", rank, err)}
		}
		values = append(values, v)
	}
	return values, nil
}
