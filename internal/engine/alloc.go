package engine

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/shm"
)

// SizeOf is the bytes in n elements.
func SizeOf(t *elem.Type, n int) (int, error) {
	switch {
	case t.Err != nil:
		return 0, t.Err
	case n < 0:
		return 0, fault.New(fault.Count, "the length is %d", n)
	case n > segment.LargestBlock/t.Size:
		return 0, fault.New(fault.NoMemory, "%d elements of %d bytes are more than a rank can have", n, t.Size)
	default:
		return n * t.Size, nil
	}
}

// Alloc returns zeroed memory in this rank's heap.
func (e *Engine) Alloc(t *elem.Type, n int) ([]byte, error) {
	size, err := SizeOf(t, n)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err = cmp.Or(e.phase.err(), err); err != nil || size == 0 {
		return nil, err
	}
	block, err := e.takeZeros(size)
	if err != nil {
		return nil, err
	}
	if e.allocated == nil {
		e.allocated = map[segment.Ref]segment.Block{}
	}
	e.allocated[block.Ref] = block
	return block.Mem[:size:size], nil
}

func (e *Engine) takeZeros(size int) (segment.Block, error) {
	if size < shm.Align/2 {
		if _, err := e.segment.Spend(1 << segment.Class(size)); err != nil {
			return segment.Block{}, err
		}
		block, err := e.heap.Take(size)
		clear(block.Mem)
		return block, err
	}
	block, err := e.reserve(size)
	if err != nil {
		return block, err
	}
	e.mu.Unlock() // gigabytes take a while
	err = e.segment.Commit(e.local, block.Ref, size)
	if e.mu.Lock(); err != nil {
		e.heap.Discard(block)
	}
	return block, err
}

// reserve returns a block with no pages yet. It claims no room for one that cannot get them.
func (e *Engine) reserve(size int) (segment.Block, error) {
	e.sweepSharedBlocks()
	if err := segment.Affordable(size); err != nil {
		return segment.Block{}, err
	}
	return e.heap.Fresh(size)
}

// Free takes back what Alloc returned.
func (e *Engine) Free(buf []byte) error {
	if cap(buf) == 0 {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.phase == beforeInit {
		return e.phase.err()
	}
	block, ok := e.allocated[e.segment.Locate(e.local, buf)]
	if !ok {
		return fault.New(fault.Buffer, "the slice does not start where one from Alloc does, or was freed already")
	}
	if err := e.checkUnused(block.Mem); err != nil {
		return err
	}
	if delete(e.allocated, block.Ref); len(block.Mem) < shm.Align {
		e.heap.Give(block)
	} else {
		e.heap.Discard(block)
	}
	return nil
}

// CheckUnused refuses memory that an unfinished request uses.
func (e *Engine) CheckUnused(mem []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.checkUnused(mem)
}

func (e *Engine) checkUnused(mem []byte) error {
	overlaps := func(buf []byte) bool { return elem.Overlap(buf, mem) }
	inCall := func(c *coll.Call) bool {
		return overlaps(c.Dst) || overlaps(c.Src) ||
			c.Parts != nil && (slices.ContainsFunc(c.Parts.Dst, overlaps) || slices.ContainsFunc(c.Parts.Src, overlaps))
	}
	for r := range e.pendingCalls() {
		if overlaps(r.buf) || r.role == collective && inCall(r.arguments()) {
			return fault.New(fault.Buffer, "an unfinished %s uses the memory", r.op)
		}
	}
	return nil
}
