package coll

import "github.com/shmpi/shmpi/internal/simd"

// A hop is a whole call in one step: each member posts its operand in its slot or its annex, and
// works out its result straight from the slots of its sources. It needs a board for every member.
//
// Cost: the operand written once, and read once by each member that needs it; up to 32 bytes, that is one line.
type hop struct {
	call     uint64
	from, to int // the sources are a range of members
	annexed  bool
	next     int // the first that has not been seen
}

// hops reports whether a call is a hop.
func (t *Team) hops(c *Call) bool {
	return t.hopLength(c) <= t.longestHop && !kinds[c.Kind].varied && c.Kind != Refused && !t.across(c)
}

func (t *Team) hopLength(c *Call) int64 {
	if kinds[c.Kind].deals {
		return c.header.length * int64(len(t.members))
	}
	return c.header.length
}

func (h *hop) start(t *Team, c *Call) algorithm {
	s := t.slot(first)
	if h.annexed = t.hopLength(c) > inlineSize; h.annexed && len(c.Src) > 0 {
		if t.putInAnnex(s, c.Src); t.err != nil {
			return nothing{}
		}
	}
	s.header, s.depth = c.header, 0
	if simd.IsWords(len(c.Src)) {
		simd.CopyWords(s.payload[:], c.Src)
	} else if len(c.Src) > 0 && !h.annexed {
		copy(s.payload[:], c.Src)
	}
	// Pairs with the load in hop.arrived. No count has bit 31, so the sum is the call's number; but it makes that load
	// wait for this store. The last member to come then leaves when the others do, and not a cache miss before them.
	h.call = t.number + s.stamp.Swap(stamp(t.number, 1))>>31&1
	t.host.changed()
	// The next call's stores would each wait for a line that readers still hold, and this call is about to wait anyway.
	simd.PrefetchWrite(&t.board.slot(first, t.number+1).payload[0], 1)
	if h.annexed && len(c.Src) > 0 {
		t.claimNextBay(len(c.Src))
	}

	sources, readers := t.everyone, t.everyone
	if kinds[c.Kind].flow != amongAll {
		sources, readers = t.cast(c)
	}
	if h.from = 0; len(sources) > 0 {
		h.from = int(sources[0])
	}
	h.next, h.to = h.from, h.from+len(sources)
	t.uses[t.number%slotCount].readers[first], t.outlets[first].announced = readers, true
	return h
}

// arrived reports whether every source has posted a header just like ours. It polls at most spins times.
func (h *hop) arrived(t *Team, spins int) bool {
	for want := stamp(t.number, 1); h.next < h.to; h.next++ {
		m := &t.members[h.next]
		if h.next == t.rank {
			continue
		}
		if m.board == nil {
			return false
		}
		s := m.board.slot(first, h.call)
		for s.stamp.Load() != want {
			if spins--; spins < 0 {
				return false
			}
			simd.Pause()
		}
		if s.header != t.header {
			return false
		}
		m.finished = t.number - 1
	}
	return true
}

func (h *hop) step(t *Team) bool {
	for ; !h.arrived(t, 0); h.next++ {
		if _, ok := t.peek(first, h.next, 0, part{}); !ok {
			return false
		}
	}
	h.deliver(t, &t.Call)
	return true
}

func (h *hop) deliver(t *Team, c *Call) {
	n := len(c.Dst)
	if n == 0 {
		return
	}
	if c.Op == nil || h.to-h.from == 1 {
		n = min(n, int(c.header.length))
		for r := h.from; r < h.to; r++ {
			if dst, src := c.Dst[(r-h.from)*n:], h.operand(t, c, r, n); simd.IsWords(n) {
				simd.CopyWords(dst, src)
			} else {
				place(dst, src)
			}
		}
		return
	}
	sum := h.operand(t, c, h.from, n)
	for r := h.from + 1; r < h.to-1; r++ {
		partial := t.host.temporary(n)
		c.Op.Combine(partial, sum, h.operand(t, c, r, n))
		sum = partial
	}
	c.Op.Combine(c.Dst, sum, h.operand(t, c, h.to-1, n))
}

func (h *hop) operand(t *Team, c *Call, r, n int) []byte {
	if r == t.rank {
		return c.Src[c.skip:][:n]
	}
	if h.annexed {
		return t.bayOf(r)[c.skip:][:n]
	}
	return t.members[r].board.slot(first, t.number).payload[c.skip:][:n]
}
