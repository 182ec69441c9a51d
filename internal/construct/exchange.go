package construct

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// These collectives are the library's own. They match none of the user's, and span both groups of an intercommunicator.

// Allgather gives every member the value of each, which has no pointers.
func Allgather[T any](c *engine.Comm, op string, mine T) ([]T, *fault.Failure) {
	return allgather(c, c.Membership(), op, mine)
}

// AllgatherInto is Allgather into room for each member of an intracommunicator.
func AllgatherInto[T any](c *engine.Comm, op string, all []T, mine T) *fault.Failure {
	return c.Collective(op, allgatherCall(all, c.Rank(), mine))
}

func allgather[T any](c *engine.Comm, m engine.Membership, op string, mine T) ([]T, *fault.Failure) {
	if len(m.Peers) == 0 {
		return nil, c.Usable(op)
	}
	all := make([]T, len(m.Peers))
	return all, c.Collective(op, allgatherCall(all, m.Index, mine))
}

func allgatherCall[T any](all []T, index int, mine T) *coll.Call {
	all[index] = mine
	return &coll.Call{Kind: coll.Allgather, Mode: coll.Creating, Type: elem.Byte, Dst: elem.Bytes(all), Src: elem.Bytes(all[index:][:1])}
}

// AllgatherBytes gives every member the bytes of each.
func AllgatherBytes(c *engine.Comm, op string, mine []byte) ([][]byte, *fault.Failure) {
	lengths, failure := Allgather(c, op, len(mine))
	if failure != nil {
		return nil, failure
	}
	return receiveParts(c, op, &coll.Call{Kind: coll.Allgatherv, Src: mine, Parts: coll.NewParts()}, lengths)
}

// alltoallBytes gives each member its part from every one.
func alltoallBytes(c *engine.Comm, op string, parts [][]byte) ([][]byte, *fault.Failure) {
	lengths := make([]int, len(parts))
	for i, part := range parts {
		lengths[i] = len(part)
	}
	both := elem.Bytes(lengths)
	if failure := c.Collective(op, &coll.Call{Kind: coll.Alltoall, Mode: coll.Creating, Type: elem.Byte, Dst: both, Src: both}); failure != nil {
		return nil, failure
	}
	call := &coll.Call{Kind: coll.Alltoallv, Parts: coll.NewParts()}
	call.Parts.Src = append(call.Parts.Src, parts...)
	return receiveParts(c, op, call, lengths)
}

// receiveParts makes the call, with a new, aligned destination of each length.
func receiveParts(c *engine.Comm, op string, call *coll.Call, lengths []int) ([][]byte, *fault.Failure) {
	parts := make([][]byte, len(lengths))
	for i, n := range lengths {
		parts[i] = elem.Bytes(make([]uint64, (n+7)/8))[:n]
	}
	call.Mode, call.Type, call.Parts.Dst = coll.Creating, elem.Byte, append(call.Parts.Dst, parts...)
	return parts, c.Collective(op, call)
}

// BcastOutcome gives every member the data, or else the error, of the one with this index.
func BcastOutcome(c *engine.Comm, op string, from int, data []byte, err error) ([]byte, *fault.Failure) {
	var mine []byte
	if c.Membership().Index == from {
		mine = fault.Pack(data, err)
	}
	all, failure := AllgatherBytes(c, op, mine)
	if failure != nil {
		return nil, failure
	}
	data, err = fault.Unpack(all[from])
	return data, c.Failure(op, err)
}

// bcastError fails every member with the error of one. A member that has an error of its own keeps that.
func bcastError(c *engine.Comm, op string, from int, own error) *fault.Failure {
	_, failure := BcastOutcome(c, op, from, nil, own)
	switch {
	case own != nil:
		return c.Failure(op, own)
	case failure.Peer == sentinel.Undefined:
		failure.Err = fmt.Errorf("on %s: %w", c.Who(from), failure.Err)
	}
	return failure
}

// CheckAll fails on every member if any passes an error, or if they pass different digests of their arguments.
func CheckAll(c *engine.Comm, op string, digest uint64, err error) *fault.Failure {
	_, failure := exchangeSplitInfo(c, op, SplitArgs{Color: sentinel.Undefined, Digest: digest<<1 | 1, Err: err})
	return failure
}

func sendBytes(c *engine.Comm, op string, data []byte, to, tag int) *fault.Failure {
	return c.Send(&engine.Transfer{Op: op, Buf: data, Elem: elem.Byte, Rank: to, Tag: tag})
}

func receiveBytes(c *engine.Comm, op string, from, tag int) ([]byte, *fault.Failure) {
	data, _, failure := c.Recv(&engine.Transfer{Op: op, Elem: elem.Byte, Rank: from, Tag: tag, Appends: true})
	return data, failure
}
