package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// The linear pipeline (or chain): the running prefix passes from each rank to the next, a piece at a time. The operator
// reads it straight from the lower rank's lane, so each byte crosses between two cores once. For Reduce and Allreduce a
// tree broadcast then spreads the last rank's result.
//
// Restrictions: Scan, Exscan, Reduce or Allreduce, within one group.
// Cost: p-1 hops to fill the pipeline; each member combines n bytes and copies n.
// The prefix crosses the boundary of a NUMA node only where neighbouring ranks lie on two sides of it.
type pipeline struct {
	pieces   pieces
	next     int
	lane     transport.Lane
	passesOn bool
	result   []byte // where this member keeps its prefix, if anywhere
	bcast    treeBcast
}

func (p *pipeline) start(t *transport.Transport, c *Call, l *layout) algorithm {
	last := l.size() - 1
	*p = pipeline{pieces: l.cut(c, len(c.Src), c.Type.Size, 1)}
	if c.Kind == Scan || l.rank == last && c.Kind != Exscan {
		p.result = c.Dst
	}
	var readers []int32
	if l.rank < last {
		readers = l.only(l.rank + 1)
	}
	if kinds[c.Kind].flow != upwards {
		from, to := l.route(c, last)
		if l.rank == last {
			p.lane, readers = second, to
		} else if from >= 0 {
			p.bcast.open(t, c, from, to, p.pieces)
		}
	}
	home := p.result
	if l.rank == 0 {
		home = c.Src
	}
	if p.passesOn = len(readers) > 0; p.passesOn {
		t.OpenOn(p.lane, readers, home, p.pieces.size, p.pieces.count)
	}
	return p
}

func (p *pipeline) step(t *transport.Transport, c *Call) bool {
	for {
		combined := p.next < p.pieces.count && p.pass(t, c)
		if spread := p.bcast.next < min(p.next, p.bcast.pieces.count) && p.bcast.pass(t, c); !combined && !spread {
			return p.next == p.pieces.count && p.bcast.next == p.bcast.pieces.count
		}
	}
}

// pass adds this member's operand to the next piece of the prefix.
func (p *pipeline) pass(t *transport.Transport, c *Call) bool {
	src, dst := p.pieces.of(c.Src, p.next), p.pieces.of(p.result, p.next)
	if t.Rank() == 0 {
		if p.passesOn && !t.Send(p.lane, src) {
			return false
		}
		place(dst, src)
		p.next++
		return true
	}
	var room []byte
	if p.passesOn {
		var ok bool
		if room, ok = t.ReserveAt(p.lane, dst, len(src)); !ok {
			return false
		}
	}
	prefix, ok := t.Peek(first, t.Rank()-1, p.next, p.pieces.part(p.next))
	if !ok {
		return false
	}
	switch {
	case p.passesOn:
		p.combineInto(t, c, room, dst, prefix, src)
		t.Forward(p.lane, len(room))
	case c.Kind == Exscan:
		place(p.pieces.of(c.Dst, p.next), prefix)
	case len(dst) > 0:
		c.Op.Combine(dst, prefix, src)
	}
	if p.next++; p.next < p.pieces.count {
		t.Release(first, p.next)
	}
	return true
}

// combineInto fuses the arithmetic with the copies, a tile at a time, so that only the first touch of a byte misses the cache.
func (p *pipeline) combineInto(t *transport.Transport, c *Call, room, dst, prefix, src []byte) {
	unit := c.Type.Size
	tiles := pieces{size: max(Limits.Tile/unit, 1) * unit}
	for i := 0; i*tiles.size < len(src); i++ {
		operand, out, kept := tiles.of(src, i), tiles.of(room, i), tiles.of(dst, i)
		// The operator's stores fetch each line from its last reader. If that is far away, it pays to copy the sum there.
		// The transport learns that only from timing its copies, so the first tile is always copied.
		sum := out
		if i == 0 || t.ReadersAreFar() {
			if sum = kept; len(kept) == 0 {
				sum = t.Temporary(len(operand))
			}
		}
		c.Op.Combine(sum, tiles.of(prefix, i), operand)
		t.Fill(out, sum)
		place(kept, sum)
		if c.Kind == Exscan {
			place(tiles.of(p.pieces.of(c.Dst, p.next), i), tiles.of(prefix, i))
		}
	}
}
