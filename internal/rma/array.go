package rma

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/shm"
)

// An Array is memory that all members of a communicator map.
type Array struct {
	comm   *engine.Comm        // its own
	block  *engine.SharedBlock // nil once freed
	bounds []int               // part r runs from bounds[r] to bounds[r+1] of the block
}

// NewArray is collective, and fails on every member or on none. n is the number of elements in this member's part.
func NewArray(c *engine.Comm, t *elem.Type, n int) (*Array, *fault.Failure) {
	const op = "NewWindow"
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	size, err := engine.SizeOf(t, n)
	if locations := c.Locations(); err == nil && locations[c.Rank()][0] != locations[0][0] {
		err = fault.New(fault.Comm, "ranks 0 and %d are on different hosts: use SplitType(Shared) first", c.Rank())
	}
	own, failure := construct.Split(c, op, construct.SplitArgs{Digest: uint64(t.Code) + 1, Err: err})
	if failure != nil {
		return nil, failure
	}
	a := &Array{comm: own}
	if failure = a.allocate(op, size); failure != nil {
		if a.block != nil { // a member that could not map it will never free it
			segment.DiscardMapped(a.block.Bytes()[engine.SharedHeaderSize:])
		}
		_ = a.Free() // the first failure says more
		return nil, failure
	}
	return a, nil
}

func (a *Array) allocate(op string, size int) *fault.Failure {
	c := a.comm
	sizes, failure := construct.Allgather(c, op, size)
	if failure != nil {
		return failure
	}
	a.bounds = []int{engine.SharedHeaderSize}
	for r, size := range sizes {
		a.bounds = append(a.bounds, a.bounds[r]+size)
	}
	total, ref := (a.bounds[len(sizes)]+shm.Align-1)&^(shm.Align-1), []segment.Ref{0}
	var err error
	if c.Rank() == 0 {
		ref[0], err = c.ReserveShared(total)
	}
	data, failure := construct.BcastOutcome(c, op, 0, elem.Bytes(ref), err)
	if failure != nil {
		return failure
	}
	copy(elem.Bytes(ref), data)
	if c.Membership().Peers[0].IsRemote() { // its segment comes with the link, which a message makes
		if failure := c.Shadow().Send(&engine.Transfer{Op: op, Elem: elem.Byte}); failure != nil {
			return construct.CheckAll(c, op, 0, failure.Err)
		}
	}
	a.block, err = c.MapShared(ref[0], total, a.bounds[c.Rank()], size)
	return construct.CheckAll(c, op, 0, err)
}

// Parts returns the parts of the members from one up to another, or nil once the array is freed.
func (a *Array) Parts(from, to int) []byte {
	if start, end := a.bounds[from], a.bounds[to]; a.block != nil {
		return a.block.Bytes()[start:end:end]
	}
	return nil
}

// Size is the number of members.
func (a *Array) Size() int { return a.comm.Size() }

// Fence is a barrier, whose stamps order the members' plain accesses too.
func (a *Array) Fence() *fault.Failure {
	return a.comm.Collective("Fence", &coll.Call{Kind: coll.Barrier, Type: elem.Byte})
}

// Free is local. The last member to call it returns the pages.
func (a *Array) Free() *fault.Failure {
	block := a.block
	if block != nil {
		if err := a.comm.Engine().CheckUnused(block.Bytes()); err != nil {
			return a.comm.Failure("Free", err)
		}
	}
	if failure := a.comm.Free(); failure != nil || block == nil {
		return failure
	}
	a.block = nil
	return a.comm.Failure("Free", block.Unmap())
}
