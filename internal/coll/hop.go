package coll

import "github.com/shmpi/shmpi/internal/kernel"

// A hop is a whole call in one line: each member posts its operand in its slot, and
// works out its result straight from the slots of its sources. It needs a board for every member.
//
// Cost: one line written, and one read for each source.
type hop struct {
	from, to int // the sources are a range of members
	next     int // the first that has not been seen
}

// hops reports whether the current call is a hop.
func (t *Team) hops() bool {
	return t.header.length <= inlineSize && t.mirrored == nil && t.header.kind != Refused
}

func (h *hop) start(t *Team, c *Call) algorithm {
	s := t.slot(first)
	s.header, s.depth = t.header, 0
	if len(c.Src) == 8 { // spares a call between the stores, during which a reader would take the line away
		*(*[8]byte)(s.payload[:]) = [8]byte(c.Src)
	} else if len(c.Src) > 0 {
		copy(s.payload[:], c.Src)
	}
	// Pairs with the load in hop.arrived.
	s.stamp.Store(stamp(t.number, 1))
	t.host.changed()

	readers := t.everyone
	h.from, h.to = 0, len(t.members)
	switch c.Kind {
	case Scan:
		h.to, readers = t.rank+1, readers[t.rank+1:]
	case Exscan:
		h.to, readers = t.rank, readers[t.rank+1:]
	}
	h.next = h.from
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
		s := &m.board.slots[first][t.number%slotCount]
		for s.stamp.Load() != want {
			if spins--; spins < 0 {
				return false
			}
			kernel.Pause()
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
	if len(c.Src) == 0 || h.from == h.to {
		return
	}
	sum := h.operand(t, c, h.from)
	if h.to-h.from == 1 {
		copy(c.Dst, sum)
		return
	}
	for r := h.from + 1; r < h.to-1; r++ {
		partial := t.host.temporary(len(sum))
		c.Op.Combine(partial, sum, h.operand(t, c, r))
		sum = partial
	}
	c.Op.Combine(c.Dst, sum, h.operand(t, c, h.to-1))
}

func (h *hop) operand(t *Team, c *Call, r int) []byte {
	if r == t.rank {
		return c.Src
	}
	return t.members[r].board.slots[first][t.number%slotCount].payload[:len(c.Src)]
}
