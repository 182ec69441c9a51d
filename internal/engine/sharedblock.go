package engine

import (
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/shm"
)

// A SharedBlock is memory that every member of a communicator maps. It lies in the heap of member 0, after a header.
type SharedBlock struct {
	comm  *Comm
	block segment.Block
}

// SharedHeaderSize is the part of a SharedBlock that the engine keeps.
const SharedHeaderSize = shm.Align

// A sharedHeader says who has freed the block. Every member stores.
type sharedHeader struct {
	freeing atomic.Int64                    // how many have begun to; the last returns the pages
	freed   [MostMembers / 64]atomic.Uint64 // by rank: it will touch the block no more
}

func (b *SharedBlock) header() *sharedHeader { return segment.View[sharedHeader](b.block.Mem) }

// ReserveShared is member 0's part: it finds room, with no pages yet, for a block of size bytes with its header.
func (c *Comm) ReserveShared(size int) (segment.Ref, error) {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	block, err := e.reserve(size)
	if err == nil {
		e.shared = append(e.shared, &SharedBlock{c, block})
	}
	return block.Ref, err
}

// MapShared maps the block that member 0 has reserved, and gives the n bytes from an offset their pages,
// which therefore lie on this rank's NUMA node. If only that fails, it returns the block too.
func (c *Comm) MapShared(ref segment.Ref, size, offset, n int) (*SharedBlock, error) {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	owner := c.members[0].Peer
	if owner.segment == nil {
		return nil, errLeft
	}
	mem, err := owner.segment.Map(owner.local, ref, size)
	if err != nil {
		return nil, err
	}
	return &SharedBlock{c, segment.Block{Ref: ref, Mem: mem}}, owner.segment.Commit(owner.local, ref+segment.Ref(offset), n)
}

// Bytes is the whole block. It needs no lock.
func (b *SharedBlock) Bytes() []byte { return b.block.Mem }

// Unmap ends this member's use of the block. The last member to call it returns the pages.
func (b *SharedBlock) Unmap() error {
	c := b.comm
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	header := b.header()
	if int(header.freeing.Add(1)) == len(c.members) {
		segment.DiscardMapped(b.block.Mem[SharedHeaderSize:])
	}
	header.freed[c.rank/64].Or(1 << (c.rank % 64))
	c.engine.sweepSharedBlocks()
	return shm.Unmap(b.block.Mem)
}

// sweepSharedBlocks takes back the room of the blocks in this rank's heap that are unused.
func (e *Engine) sweepSharedBlocks() {
	e.shared = slices.DeleteFunc(e.shared, func(b *SharedBlock) bool {
		unused := b.unused()
		if unused {
			e.heap.Discard(b.block)
		}
		return unused
	})
}

// unused reports whether each member has freed the block, or has died. One that has only left its job may still read it.
func (b *SharedBlock) unused() bool {
	for rank, m := range b.comm.members {
		if b.header().freed[rank/64].Load()>>(rank%64)&1 == 0 && !m.Peer.hasDied() {
			return false
		}
	}
	return true
}
