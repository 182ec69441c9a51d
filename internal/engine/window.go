package engine

import (
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/shm"
)

// A Window is one array that all members of a communicator map. It lies in the heap of the first, after a header.
type Window struct {
	comm   *Comm // its own
	block  segment.Block
	bounds []int // part r runs from bounds[r] to bounds[r+1]
}

const windowHeaderSize = shm.Align

// A windowHeader says who has freed the window. Every member stores.
type windowHeader struct {
	freeing atomic.Int64                    // how many have begun to; the last returns the pages
	freed   [mostMembers / 64]atomic.Uint64 // by rank: it will touch the window no more
}

func (w *Window) header() *windowHeader { return segment.View[windowHeader](w.block.Mem) }

// NewWindow is collective, and fails on every member or on none. n is this member's part.
func (c *Comm) NewWindow(t *elem.Type, n int) (*Window, *fault.Failure) {
	const op = "NewWindow"
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	size, err := sizeOf(t, n)
	if locations := c.Locations(); err == nil && locations[c.rank][0] != locations[0][0] {
		err = fault.New(fault.Comm, "ranks 0 and %d are on different hosts: use SplitType(Shared) first", c.rank)
	}
	own, failure := c.Split(op, Choice{Theme: uint64(t.Code) + 1, Err: err})
	if failure != nil {
		return nil, failure
	}
	w := &Window{comm: own}
	if failure = w.place(op, size); failure != nil {
		if w.block.Mem != nil { // a member that could not map it will never free it
			segment.DiscardMapped(w.block.Mem[windowHeaderSize:])
		}
		_ = w.Free() // the first failure says more
		return nil, failure
	}
	return w, nil
}

func (w *Window) place(op string, size int) *fault.Failure {
	c := w.comm
	sizes, failure := allgather(c, op, size)
	if failure != nil {
		return failure
	}
	w.bounds = []int{windowHeaderSize}
	for r, size := range sizes {
		w.bounds = append(w.bounds, w.bounds[r]+size)
	}
	total, ref := (w.bounds[len(sizes)]+shm.Align-1)&^(shm.Align-1), []segment.Ref{0}
	var err error
	if c.rank == 0 {
		ref[0], err = w.reserve(total)
	}
	data, failure := c.share(op, 0, elem.Bytes(ref), err)
	if failure != nil {
		return failure
	}
	copy(elem.Bytes(ref), data)
	if c.members[0].peer.remote != nil { // its memory comes with the link
		if failure := c.hidden().sendBytes(op, nil, 0, 0); failure != nil {
			return c.CheckAll(op, 0, failure.Err)
		}
	}
	err = w.attach(ref[0], total, size)
	return c.CheckAll(op, 0, err)
}

// attach commits this member's own part, which therefore lies on its NUMA node.
func (w *Window) attach(ref segment.Ref, total, size int) (err error) {
	w.comm.engine.mu.Lock()
	defer w.comm.engine.mu.Unlock()
	owner := w.comm.members[0].peer
	if owner.segment == nil {
		return errLeft
	}
	w.block.Ref = ref
	if w.block.Mem, err = owner.segment.Map(owner.local, ref, total); err != nil {
		return err
	}
	return owner.segment.Commit(owner.local, ref+segment.Ref(w.bounds[w.comm.rank]), size)
}

func (w *Window) reserve(total int) (segment.Ref, error) {
	e := w.comm.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	block, err := e.reserve(total)
	if err == nil {
		e.windows = append(e.windows, &Window{comm: w.comm, block: block})
	}
	return block.Ref, err
}

// sweepWindows takes back the room of this rank's windows that are unused.
func (e *Engine) sweepWindows() {
	e.windows = slices.DeleteFunc(e.windows, func(w *Window) bool {
		unused := w.unused()
		if unused {
			e.heap.Discard(w.block)
		}
		return unused
	})
}

// unused reports whether each member has freed the window, or has died. One that has only left its job may still read it.
func (w *Window) unused() bool {
	for rank, m := range w.comm.members {
		if w.header().freed[rank/64].Load()>>(rank%64)&1 == 0 && !m.peer.hasDied() {
			return false
		}
	}
	return true
}

// Parts returns the parts of the members from one up to another, or nil once the window is freed.
func (w *Window) Parts(from, to int) []byte {
	if start, end := w.bounds[from], w.bounds[to]; w.block.Mem != nil {
		return w.block.Mem[start:end:end]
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
	e := w.comm.engine
	e.mu.Lock()
	err := e.checkUnused(w.block.Mem)
	e.mu.Unlock()
	if err != nil {
		return w.comm.Failure("Free", err)
	}
	if failure := w.comm.Free(); failure != nil || w.block.Mem == nil {
		return failure
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	mem, header, rank := w.block.Mem, w.header(), w.comm.rank
	if int(header.freeing.Add(1)) == w.Size() {
		segment.DiscardMapped(mem[windowHeaderSize:])
	}
	header.freed[rank/64].Or(1 << (rank % 64))
	w.block.Mem = nil
	e.sweepWindows()
	return w.comm.Failure("Free", shm.Unmap(mem))
}
