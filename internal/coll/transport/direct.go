package transport

import "github.com/shmpi/shmpi/internal/simd"

// Post and Await do the work of Open, Send and Peek for a call in which each member
// writes one short item to the first lane. Every member must have a table.

// A posting is what Post last left in a slot. To read the slot itself could be a cache miss.
type posting struct {
	header Header
	intact bool // no other algorithm has had the slot since
}

// Post publishes this member's operand, which may be empty. Unless the call's operands are long, it has at most InlineSize
// bytes. The result is for Await.
func (t *Transport) Post(operand []byte, long bool) (call uint64) {
	s := t.slot(First)
	if long && len(operand) > 0 {
		if t.putInOverflow(s, operand); t.err != nil {
			return t.number
		}
	}
	// Loops repeat their calls. While more than one store is on its way to the slot, a reader's poll can take the line in between.
	if last := &t.posted[t.number%slotCount]; !last.intact || last.header != t.header {
		s.header, s.depth, *last = t.header, 0, posting{t.header, true}
	}
	if simd.IsWords(len(operand)) {
		simd.CopyWords(s.payload[:], operand)
	} else if len(operand) > 0 && !long {
		copy(s.payload[:], operand)
	}
	// Pairs with the load in Await. No count has bit 31, so the sum is the call's number; but it makes that load
	// wait for this store. The last member to come then leaves when the others do, and not a cache miss before them.
	call = t.number + s.stamp.Swap(stamp(t.number, 1))>>31&1
	t.arena.wakeWatchers()
	if long && len(operand) > 0 {
		t.overflow.prefetchNext(len(operand))
	}
	return call
}

// PostedFor follows Post, and names those who read the operand. To work them out first would delay it.
func (t *Transport) PostedFor(readers []int32) {
	t.uses[t.number%slotCount].readers[First], t.writers[First].announced = readers, true
}

// ClaimNextSlot is for a member that waits for nobody. It may run ahead of its readers, and its next post then finds the line at hand.
// A member that waits leaves with its readers, whose next polls would only take the line back: there a claim made calls a quarter slower.
func (t *Transport) ClaimNextSlot() {
	simd.PrefetchWrite(&t.table.slot(First, t.number+1).payload[0], 1)
}

// Await polls at most spins times for the members from one up to another to post with a header just like ours.
// It returns the first that has not, or to. For that one, Peek finds out more.
func (t *Transport) Await(call uint64, from, to, spins int) (next int) {
	want := stamp(t.number, 1)
	for next = from; next < to; next++ {
		p := &t.peers[next]
		if next == t.rank {
			continue
		}
		if p.table == nil {
			break
		}
		s := p.table.slot(First, call)
		for s.stamp.Load() != want {
			if spins--; spins < 0 {
				return next
			}
			simd.Pause()
		}
		if s.header != t.header {
			break
		}
		p.finished = t.number - 1
	}
	return next
}

// InSlot returns the room with the operand that member r is known to have posted.
func (t *Transport) InSlot(r int) []byte { return t.peers[r].table.slot(First, t.number).payload[:] }
