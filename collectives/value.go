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
	gives := isRoot(c, root)
	if gives {
		data = pack(value.Encode(v))
	}
	if data, err = bcastEncoded(c, op, data, root); err != nil {
		return result, err
	}
	if root == comm.ProcNull {
		return v, nil
	}
	if gives {
		_, err = fault.Unpack(data)
	} else {
		v, err = unpack[T](data)
	}
	if err != nil {
		return result, failed(c, op, err)
	}
	return v, nil
}

// ScatterValue gives rank r the root's src[r]. The root's src has a value for each rank, and the others' is not used.
// If it has another length, or a value that cannot be encoded, every rank gets that error. See [BcastValue].
func ScatterValue[T any](c *comm.Comm, src []T, root int) (result T, err error) {
	const op = "ScatterValue"
	length, span := []int{0}, observe.Begin()
	defer func() { span.Moved(op, root, comm.Undefined, length[0]) }()
	var parts [][]elem.Encoded
	var lengths []int
	var unsent error
	if isRoot(c, root) {
		parts, _, unsent = encodeEach(c, src)
		for _, part := range parts {
			lengths = append(lengths, len(part))
		}
	}
	if err := measure(c, op, coll.Scatter, length, lengths, root); err != nil {
		return result, err
	}
	mine := make([]elem.Encoded, max(length[0], 0))
	if err := runPart(c, op, withParts(movement(new(coll.Call), coll.Scatterv, mine, nil, root), nil, parts)); err != nil {
		return result, err
	}
	if root == comm.Root || root == comm.ProcNull {
		return result, failed(c, op, unsent)
	}
	result, err = unpack[T](elem.Bytes(mine))
	return result, failed(c, op, err)
}

// GatherValue gives the root every rank's v, in rank order, and the other ranks nil. See [BcastValue].
func GatherValue[T any](c *comm.Comm, v T, root int) ([]T, error) {
	const op = "GatherValue"
	span := observe.Begin()
	values, sent, err := gatherValues(c, op, coll.Gather, coll.Gatherv, v, root)
	span.Moved(op, root, comm.Undefined, sent)
	return values, err
}

// AllgatherValue is [GatherValue] to every rank.
func AllgatherValue[T any](c *comm.Comm, v T) ([]T, error) {
	const op = "AllgatherValue"
	span := observe.Begin()
	values, sent, err := gatherValues(c, op, coll.Allgather, coll.Allgatherv, v, 0)
	span.Moved(op, comm.Undefined, comm.Undefined, sent)
	return values, err
}

// AlltoallValue sends src[r] to rank r, and returns what each rank has sent to this one, in rank order. If a rank's src
// does not have one value for each rank, or has one that cannot be encoded, every rank gets that error. See [BcastValue].
func AlltoallValue[T any](c *comm.Comm, src []T) ([]T, error) {
	const op = "AlltoallValue"
	span := observe.Begin()
	parts, sent, unsent := encodeEach(c, src)
	defer span.Moved(op, comm.Undefined, comm.Undefined, sent)
	return exchangeValues[T](c, op, coll.Alltoall, coll.Alltoallv, parts, unsent, 0)
}

// isRoot leaves a bad root to the first call, which refuses it in its turn.
func isRoot(c *comm.Comm, root int) bool {
	is, _, _ := inner(c).Roles(root)
	return is
}

// failed puts err, unless it is nil, down to a call.
func failed(c *comm.Comm, op string, err error) error {
	if err == nil {
		return nil
	}
	return (*comm.OpError)(inner(c).Failure(op, err))
}

// pack is fault.Pack for data that it may append to, which saves a copy.
func pack(data []byte, err error) []byte {
	if err != nil {
		return fault.Pack(nil, err)
	}
	return append(data, fault.Pack(nil, nil)...)
}

// unpack takes over the bytes of one value.
func unpack[T any](packed []byte) (v T, err error) {
	data, err := fault.Unpack(packed)
	if err != nil {
		return v, err
	}
	return value.Adopt[T](data)
}

// encodeEach returns a part for each rank, and their bytes in all. After an error each part holds that.
func encodeEach[T any](c *comm.Comm, src []T) (parts [][]elem.Encoded, bytes int, err error) {
	if parts = make([][]elem.Encoded, inner(c).Others()); len(src) != len(parts) {
		err = fault.New(fault.Count, "the source has %d values, and needs %d", len(src), len(parts))
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		var data []byte
		data, err = value.Encode(src[i])
		parts[i], bytes = elem.Slice[elem.Encoded](pack(data, nil)), bytes+len(data)
	}
	for i := 0; i < len(parts) && err != nil; i++ {
		parts[i] = elem.Slice[elem.Encoded](pack(nil, err))
	}
	return parts, bytes, err
}

// bcastEncoded returns the root's data on every rank that it is for.
func bcastEncoded(c *comm.Comm, op string, data []byte, root int) ([]byte, error) {
	length := []int{len(data)}
	if err := measure(c, op, coll.Bcast, length, length, root); err != nil {
		return nil, err
	}
	if data == nil {
		data = make([]byte, max(length[0], 0))
	}
	encoded := elem.Slice[elem.Encoded](data)
	return data, runPart(c, op, movement(new(coll.Call), coll.Bcast, encoded, encoded, root))
}

func gatherValues[T any](c *comm.Comm, op string, first, second coll.Kind, v T, root int) (values []T, sent int, err error) {
	var mine []byte
	var unsent error
	if root != comm.Root && root != comm.ProcNull {
		mine, unsent = value.Encode(v)
	}
	values, err = exchangeValues[T](c, op, first, second, [][]elem.Encoded{elem.Slice[elem.Encoded](pack(mine, unsent))}, unsent, root)
	return values, len(mine), err
}

// exchangeValues moves packed values, and decodes those that come. unsent is the error in this rank's own.
func exchangeValues[T any](c *comm.Comm, op string, first, second coll.Kind, parts [][]elem.Encoded, unsent error, root int) (values []T, err error) {
	all, counts, err := appending(c, op, first, second, nil, parts, root)
	if err != nil {
		return nil, err
	}
	if unsent != nil {
		return nil, failed(c, op, unsent)
	}
	for rank, n := range counts {
		var v T
		data, err := fault.Unpack(elem.Bytes(all[:n]))
		if all = all[n:]; err == nil {
			v, err = value.Decode[T](data) // a copy, or one value would keep the memory of all
		}
		if err != nil {
			return nil, &comm.OpError{Op: op, Rank: c.Rank(), Peer: rank, Err: fmt.Errorf("the value of rank %d: %w", rank, err)}
		}
		values = append(values, v)
	}
	return values, nil
}
