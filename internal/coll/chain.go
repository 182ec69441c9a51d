package coll

// A chain passes the running prefix of long vectors from each rank to the next, a piece at a time.
// The operator reads the prefix from the lower rank's lane and writes into this rank's, so no copy comes between.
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
	sum := dst
	if t.rank == 0 {
		if c.passes && !t.send(c.lane, src) {
			return false
		}
		place(dst, src)
		c.next++
		return true
	}
	if c.passes {
		var ok bool
		if sum, ok = t.room(c.lane, dst, len(src)); !ok {
			return false
		}
	}
	prefix, ok := t.peek(first, t.rank-1, c.next, c.pieces.part(c.next))
	if !ok {
		return false
	}
	if len(sum) > 0 {
		t.Call.Op.Combine(sum, prefix, src)
	}
	if c.passes {
		t.forward(c.lane, len(sum))
	}
	if t.Call.Kind == Exscan {
		place(c.pieces.of(t.Call.Dst, c.next), prefix)
	}
	if c.next++; c.next < c.pieces.count {
		t.took(first, c.next)
	}
	place(dst, sum)
	return true
}
