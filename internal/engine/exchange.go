package engine

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// These are the library's own collectives. They span both groups of an intercommunicator, and take the lock themselves.

func allgather[T any](c *Comm, op string, mine T) ([]T, *fault.Failure) {
	if c.all == nil {
		return nil, c.Usable(op)
	}
	all := make([]T, len(c.all))
	return all, c.Collective(op, gathering(c, all, mine))
}

func gathering[T any](c *Comm, all []T, mine T) *coll.Call {
	all[c.index] = mine
	return &coll.Call{Kind: coll.Allgather, Mode: coll.Creating, Type: elem.Byte, Dst: elem.Bytes(all), Src: elem.Bytes(all[c.index:][:1])}
}

// AllgatherBytes gives every member the bytes of each.
func (c *Comm) AllgatherBytes(op string, mine []byte) ([][]byte, *fault.Failure) {
	lengths, failure := allgather(c, op, len(mine))
	if failure != nil {
		return nil, failure
	}
	return c.exchange(op, &coll.Call{Kind: coll.Allgatherv, Src: mine, Parts: coll.NewParts()}, lengths)
}

// AlltoallBytes gives each member its part from every one.
func (c *Comm) AlltoallBytes(op string, parts [][]byte) ([][]byte, *fault.Failure) {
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
	return c.exchange(op, call, lengths)
}

func (c *Comm) exchange(op string, call *coll.Call, lengths []int) ([][]byte, *fault.Failure) {
	parts := make([][]byte, len(lengths))
	for i, n := range lengths {
		parts[i] = elem.Bytes(make([]uint64, (n+7)/8))[:n]
	}
	call.Mode, call.Type, call.Parts.Dst = coll.Creating, elem.Byte, append(call.Parts.Dst, parts...)
	return parts, c.Collective(op, call)
}

// share gives every member the outcome at one of them.
func (c *Comm) share(op string, from int, data []byte, err error) ([]byte, *fault.Failure) {
	var mine []byte
	if c.index == from {
		mine = fault.Pack(data, err)
	}
	all, failure := c.AllgatherBytes(op, mine)
	if failure != nil {
		return nil, failure
	}
	data, err = fault.Unpack(all[from])
	return data, c.Failure(op, err)
}

// shareError fails every member with the error of one, which keeps its own.
func (c *Comm) shareError(op string, from int, own error) *fault.Failure {
	_, failure := c.share(op, from, nil, own)
	switch {
	case own != nil:
		return c.Failure(op, own)
	case failure.Peer == sentinel.Undefined:
		failure.Err = fmt.Errorf("on %s: %w", c.team.Who(from), failure.Err)
	}
	return failure
}

// CheckAll fails on every member if any passes an error, or if they pass different digests.
func (c *Comm) CheckAll(op string, digest uint64, err error) *fault.Failure {
	_, failure := c.exchangeSplitInfo(op, Choice{Color: sentinel.Undefined, Theme: digest<<1 | 1, Err: err})
	return failure
}
