package coll

// A chain passes the running prefix of long vectors from each rank to the next, a piece at a time.
// The operator reads the prefix straight from the lower rank's lane, so each byte crosses between two cores once.
// For Reduce and Allreduce the last rank's result then goes round in a relay.
//
// Cost: p-1 hops to fill the pipeline; each member combines one vector and copies one.
// The prefix crosses a boundary only where neighbouring ranks lie on two sides of it.
type chain struct {
	pieces pieces
	next   int
	lane   lane
	passes bool   // the result on
	result []byte // where this member keeps it, if anywhere
	tail   relay
}

func (c *chain) start(t *Team) algorithm {
	call, last := &t.Call, len(t.members)-1
	*c = chain{pieces: t.cut(len(call.Src), call.Type.Size)}
	if call.Kind == Scan || t.rank == last && call.Kind != Exscan {
		c.result = call.Dst
	}
	var readers []int32
	if t.rank < last {
		readers = t.everyone[t.rank+1:][:1]
	}
	if kinds[call.Kind].flow != upwards {
		from, to := t.spread(last)
		if t.rank == last {
			c.lane, readers = second, to
		} else if from >= 0 {
			c.tail.open(t, from, to, c.pieces)
		}
	}
	home := c.result
	if t.rank == 0 {
		home = call.Src
	}
	if c.passes = len(readers) > 0; c.passes {
		t.openOn(c.lane, readers, home, c.pieces.size, c.pieces.count)
	}
	return c
}

func (c *chain) step(t *Team) bool {
	for {
		linked := c.next < c.pieces.count && c.link(t)
		if relayed := c.tail.next < min(c.next, c.tail.pieces.count) && c.tail.pass(t); !linked && !relayed {
			return c.next == c.pieces.count && c.tail.next == c.tail.pieces.count
		}
	}
}

// link handles one piece.
func (c *chain) link(t *Team) bool {
	src, dst := c.pieces.of(t.Call.Src, c.next), c.pieces.of(c.result, c.next)
	if t.rank == 0 {
		if c.passes && !t.send(c.lane, src) {
			return false
		}
		place(dst, src)
		c.next++
		return true
	}
	var room []byte
	if c.passes {
		var ok bool
		if room, ok = t.room(c.lane, dst, len(src)); !ok {
			return false
		}
	}
	prefix, ok := t.peek(first, t.rank-1, c.next, c.pieces.part(c.next))
	if !ok {
		return false
	}
	switch {
	case c.passes:
		c.combineAndPass(t, room, dst, prefix, src)
		t.forward(c.lane, len(room))
	case t.Call.Kind == Exscan:
		place(c.pieces.of(t.Call.Dst, c.next), prefix)
	case len(dst) > 0:
		t.Call.Op.Combine(dst, prefix, src)
	}
	if c.next++; c.next < c.pieces.count {
		t.took(first, c.next)
	}
	return true
}

// combineAndPass fuses the arithmetic with the copies, a block at a time, so that only the first touch of a byte misses the cache.
func (c *chain) combineAndPass(t *Team, room, dst, prefix, src []byte) {
	unit := t.Call.Type.Size
	blocks := pieces{size: max(Limits.Block/unit, 1) * unit}
	for i := 0; i*blocks.size < len(src); i++ {
		operand, out, kept := blocks.of(src, i), blocks.of(room, i), blocks.of(dst, i)
		// The operator's stores fetch each line from its last reader. If that is far away, it pays to copy the sum there.
		// The handover learns that only from timing its copies, so the first block is always copied.
		sum := out
		if i == 0 || t.handover.Streams() {
			if sum = kept; len(kept) == 0 {
				sum = t.host.temporary(len(operand))
			}
		}
		t.Call.Op.Combine(sum, blocks.of(prefix, i), operand)
		t.stow(out, sum)
		place(kept, sum)
		if t.Call.Kind == Exscan {
			place(blocks.of(c.pieces.of(t.Call.Dst, c.next), i), blocks.of(prefix, i))
		}
	}
}
