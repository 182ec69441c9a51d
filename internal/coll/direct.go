package coll

import (
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/simd"
)

// The direct algorithm is a whole call in one exchange: each member posts its operand, and works
// out its result straight from the slots of its sources.
//
// Restrictions: equal blocks, at most Limits.Direct bytes from a member, one group, and a slot table for every member.
// A member's sources must be consecutive ranks, in ascending order.
// Cost: one hop. The operand is written once, and read once by each member that needs it; up to 32 bytes, that is one line.
type direct struct {
	call     uint64
	from, to int  // the sources are a range of members
	next     int  // the first that has not been seen
	long     bool // the operands do not fit in their slots
}

func (l *layout) suitsDirect(c *Call) bool {
	return l.postedLength(c) <= l.longestDirect && !kinds[c.Kind].varied && c.Kind != Refused && !l.across(c)
}

// postedLength is what a member with a source posts.
func (l *layout) postedLength(c *Call) int64 {
	if kinds[c.Kind].scatters {
		return c.header.Length * int64(len(l.everyone))
	}
	return c.header.Length
}

func (d *direct) start(t *transport.Transport, c *Call, l *layout) algorithm {
	d.long = l.postedLength(c) > transport.InlineSize
	d.call = t.Post(c.Src, d.long)
	sources, readers := l.everyone, l.everyone
	if kinds[c.Kind].flow != amongAll {
		sources, readers = l.partners(c)
	}
	if d.from = 0; len(sources) > 0 {
		d.from = int(sources[0])
	}
	d.next, d.to = d.from, d.from+len(sources)
	t.PostedFor(readers)
	if runsAhead := len(sources) == 0 || len(sources) == 1 && d.from == t.Rank(); runsAhead {
		t.ClaimNextSlot()
	}
	return d
}

// arrived reports whether every source has posted. It polls at most spins times.
func (d *direct) arrived(t *transport.Transport, spins int) bool {
	d.next = t.Await(d.call, d.next, d.to, spins)
	return d.next == d.to
}

func (d *direct) step(t *transport.Transport, c *Call) bool {
	for ; !d.arrived(t, 0); d.next++ {
		if _, ok := t.Peek(first, d.next, 0, transport.Part{}); !ok {
			return false
		}
	}
	d.deliver(t, c)
	return true
}

// deliver works out the result, once every source has posted. It is inlined, so a member with no result makes no call.
func (d *direct) deliver(t *transport.Transport, c *Call) {
	if len(c.Dst) > 0 {
		d.fill(t, c)
	}
}

func (d *direct) fill(t *transport.Transport, c *Call) {
	n, copies := len(c.Dst), c.Op == nil || d.to-d.from == 1
	if copies {
		n = min(n, int(c.header.Length))
	}
	var sum []byte
	for r := d.from; r < d.to; r++ {
		var operand []byte
		switch {
		case r == t.Rank():
			operand = c.Src
		case d.long:
			operand = t.InOverflow(r)
		default:
			operand = t.InSlot(r)
		}
		switch operand = operand[c.skip:][:n]; {
		case copies && simd.IsWords(n):
			simd.CopyWords(c.Dst[(r-d.from)*n:], operand)
		case copies:
			place(c.Dst[(r-d.from)*n:], operand)
		case r == d.from:
			sum = operand
		case r == d.to-1:
			c.Op.Combine(c.Dst, sum, operand)
		default: // Dst may be an operand that is still to come
			partial := t.Temporary(n)
			c.Op.Combine(partial, sum, operand)
			sum = partial
		}
	}
}
