// Package rma holds windows: memory that the ranks of a communicator reach without each other's help.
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

// A Window is one array that all members of a communicator map.
type Window struct {
	comm   *engine.Comm        // its own
	block  *engine.SharedBlock // nil once freed
	bounds []int               // part r runs from bounds[r] to bounds[r+1] of the block
}

// NewWindow is collective, and fails on every member or on none. n is the number of elements in this member's part.
func NewWindow(c *engine.Comm, t *elem.Type, n int) (*Window, *fault.Failure) {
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
	w := &Window{comm: own}
	if failure = w.allocate(op, size); failure != nil {
		if w.block != nil { // a member that could not map it will never free it
			segment.DiscardMapped(w.block.Bytes()[engine.SharedHeaderSize:])
		}
		_ = w.Free() // the first failure says more
		return nil, failure
	}
	return w, nil
}

func (w *Window) allocate(op string, size int) *fault.Failure {
	c := w.comm
	sizes, failure := construct.Allgather(c, op, size)
	if failure != nil {
		return failure
	}
	w.bounds = []int{engine.SharedHeaderSize}
	for r, size := range sizes {
		w.bounds = append(w.bounds, w.bounds[r]+size)
	}
	total, ref := (w.bounds[len(sizes)]+shm.Align-1)&^(shm.Align-1), []segment.Ref{0}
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
	w.block, err = c.MapShared(ref[0], total, w.bounds[c.Rank()], size)
	return construct.CheckAll(c, op, 0, err)
}

// Parts returns the parts of the members from one up to another, or nil once the window is freed.
func (w *Window) Parts(from, to int) []byte {
	if start, end := w.bounds[from], w.bounds[to]; w.block != nil {
		return w.block.Bytes()[start:end:end]
	}
	return nil
}

// Size is the number of members.
func (w *Window) Size() int { return w.comm.Size() }

// Fence is a barrier, whose stamps order the members' plain accesses too.
func (w *Window) Fence() *fault.Failure {
	return w.comm.Collective("Fence", &coll.Call{Kind: coll.Barrier, Type: elem.Byte})
}

// Free is local. The last member to call it returns the pages.
func (w *Window) Free() *fault.Failure {
	block := w.block
	if block != nil {
		if err := w.comm.Engine().CheckUnused(block.Bytes()); err != nil {
			return w.comm.Failure("Free", err)
		}
	}
	if failure := w.comm.Free(); failure != nil || block == nil {
		return failure
	}
	w.block = nil
	return w.comm.Failure("Free", block.Unmap())
}
