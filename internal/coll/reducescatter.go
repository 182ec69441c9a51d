package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// A reduce-scatter and then an allgather, as in Rabenseifner's algorithm, but flat and in rank order. The vector is cut
// into one block for each member, who combines that block of every operand. For Reduce and Allreduce it then passes the
// result on. The three phases overlap, a piece at a time.
//
// Restrictions: Reduce, Allreduce or ReduceScatter, within one group.
// Cost: two hops; each member copies n bytes in, combines n, and copies n out.
type reduceScatterAllgather struct {
	bounds             []int // block r runs from bounds[r] to bounds[r+1]
	everyone           []int32
	pieces             pieces
	passesOn           bool // its block of the result
	scattered, reduced int
	operands           operands
	parts              []transport.Part
	intake
}

func (a *reduceScatterAllgather) start(t *transport.Transport, c *Call, l *layout) algorithm {
	*a = reduceScatterAllgather{bounds: append(a.bounds[:0], 0), everyone: l.everyone, operands: a.operands[:0], parts: a.parts}
	// Blocks are whole lines if they can be, so that no two members write to one.
	members, unit := l.size(), c.Type.Size
	if lineSize%unit == 0 {
		unit = lineSize
	}
	widest, width := 0, ((len(c.Src)+unit-1)/unit+members-1)/members*unit
	for r := range members {
		if c.Kind == ReduceScatter {
			width = c.Parts.Counts[r] * c.Type.Size
		}
		widest, a.bounds = max(widest, width), append(a.bounds, min(a.bounds[r]+width, len(c.Src)))
	}
	a.pieces = l.cut(c, widest, c.Type.Size, members)
	// To expose the source is safe in place: a block is overwritten with its result, which its reader made after reading it.
	t.OpenOn(first, l.everyone, c.Src, a.pieces.size*members, a.pieces.count)
	gathers := false
	if c.Kind != ReduceScatter {
		sources, readers := l.partners(c)
		if a.passesOn, gathers = !l.isAlone(readers), len(sources) > 0; a.passesOn {
			t.OpenOn(second, readers, c.Dst, a.pieces.size, a.pieces.count)
		}
	}
	if !gathers {
		a.item = transport.AllItems
	}
	return a
}

// part is piece i of block r, as it lies in an item of the first lane.
func (a *reduceScatterAllgather) part(r, i int) transport.Part {
	origin := min(a.bounds[r]+i*a.pieces.size, a.bounds[r+1])
	return transport.Part{At: r * a.pieces.size, N: min(a.pieces.size, a.bounds[r+1]-origin), Origin: origin}
}

func (a *reduceScatterAllgather) step(t *transport.Transport, c *Call) bool {
	for {
		moved := a.scattered < a.pieces.count && a.scatter(t, c)
		moved = a.reduced < a.scattered && a.reduce(t, c) || moved
		moved = a.item < a.reduced && a.take(t, second, t.Size(), false, func(r int) (bool, bool) { return a.gather(t, c, r) }) || moved
		if !moved {
			return a.reduced == a.pieces.count && a.done()
		}
	}
}

// scatter writes the next piece of every block of this member's operand.
func (a *reduceScatterAllgather) scatter(t *transport.Transport, c *Call) bool {
	row, ok := t.ReserveAt(first, nil, a.pieces.size*t.Size())
	if !ok {
		return false
	}
	a.parts = a.parts[:0]
	for r := range t.Size() {
		p := a.part(r, a.scattered)
		if a.parts = append(a.parts, p); r != t.Rank() && row != nil {
			t.Fill(row[p.At:][:p.N], c.Src[p.Origin:][:p.N])
		}
	}
	t.Publish(first, len(row), a.parts)
	a.scattered++
	return true
}

// reduce combines the next piece of this member's block.
func (a *reduceScatterAllgather) reduce(t *transport.Transport, c *Call) bool {
	p := a.part(t.Rank(), a.reduced)
	dst, _ := c.resultPart(c.Dst, p.Origin, p.N)
	out, ok := dst, true
	if a.passesOn {
		out, ok = t.ReserveAt(second, dst, p.N)
	}
	// Only the first item comes even if it is empty.
	needed := p.N > 0 || a.reduced == 0
	if !ok || needed && !a.operands.collect(t, c, a.everyone, a.reduced, p) {
		return false
	}
	if needed && dst == nil {
		a.operands.reduce(t, c.Op, out)
	} else if needed { // the operator's stores would each fetch their line from a reader's cache, and a copy's do not
		a.operands.reduce(t, c.Op, dst)
		t.Fill(out, dst)
	}
	if a.passesOn {
		t.Forward(second, p.N)
	}
	if a.reduced++; a.reduced < a.pieces.count {
		t.Release(first, a.reduced)
	}
	return true
}

// gather copies the current piece of member r's block of the result.
func (a *reduceScatterAllgather) gather(t *transport.Transport, c *Call, r int) (more, ok bool) {
	if p := a.part(r, a.item); r != t.Rank() && p.N > 0 {
		data, ok := t.Peek(second, r, a.item, transport.Part{N: p.N, Origin: p.Origin})
		if !ok {
			return false, false
		}
		place(c.Dst[p.Origin:][:p.N], data)
	}
	return a.item+1 < a.pieces.count, true
}
