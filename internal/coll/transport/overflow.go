package transport

import (
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/simd"
)

// An operand that is posted, and is too long for its slot, goes in the member's overflow. That has as many overflow slots
// as a lane has slots, and they take turns. The next one's last use was at least slotCount calls ago, so it is free when the
// call's slot is. To take a staging buffer, and give it back, would cost more than the transfer.
type overflow struct {
	segment.Block
	turn uint64 // overflow slots ever filled
}

// LongestPost is the size of an overflow slot.
const LongestPost = 8 << 10

// longestPrefetch is about as many lines as a core can have on their way. More would hold up the caller.
const longestPrefetch = 2 << 10

// An overflowRef is what the slot holds in place of the operand.
type overflowRef struct {
	ref  segment.Ref
	turn uint64
}

func overflowSlot(mem []byte, turn uint64) []byte {
	return mem[turn%slotCount*LongestPost:][:LongestPost]
}

// putInOverflow fails the call if there is no memory for one.
func (t *Transport) putInOverflow(s *slot, operand []byte) {
	o := &t.overflow
	if o.Mem == nil {
		var err error
		if o.Block, err = t.arena.heap.Take(slotCount * LongestPost); err != nil {
			t.fail(sentinel.Undefined, err)
			return
		}
	}
	t.handover.Copy(overflowSlot(o.Mem, o.turn), operand)
	named := segment.View[overflowRef](s.payload[:])
	named.ref, named.turn = o.Ref, o.turn
	o.turn++
}

// prefetchNext expects another operand of n bytes.
func (o *overflow) prefetchNext(n int) {
	if n <= longestPrefetch {
		simd.PrefetchWrite(&overflowSlot(o.Mem, o.turn)[0], n)
	}
}

// InOverflow is InSlot for a long operand. If that cannot be mapped it fails the call, and returns zeros.
func (t *Transport) InOverflow(r int) []byte {
	p := &t.peers[r]
	named := segment.View[overflowRef](p.table.slot(First, t.number).payload[:])
	if p.overflow == nil {
		var ok bool
		if p.overflow, ok = t.resolve(r, named.ref, slotCount*LongestPost); !ok {
			return make([]byte, LongestPost)
		}
	}
	return overflowSlot(p.overflow, named.turn)
}
