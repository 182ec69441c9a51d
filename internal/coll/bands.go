package coll

// In bands a long vector is cut into one band for each member, who folds that band of
// every operand in rank order. For Reduce and Allreduce the members then share their bands.
//
// Cost: two hops; each member copies one vector in, combines one, and copies one out.
type bands struct {
	bounds         []int // band r runs from bounds[r] to bounds[r+1]
	pieces         pieces
	shows, gathers bool // the results
	dealt, folded  int
	intake
}

func (b *bands) start(t *Team) algorithm {
	c, members := &t.Call, len(t.members)
	*b = bands{bounds: append(b.bounds[:0], 0)}
	// Bands are whole lines if they can be, so that no two members write to one.
	unit := c.Type.Size
	if lineSize%unit == 0 {
		unit = lineSize
	}
	widest, width := 0, ((len(c.Src)+unit-1)/unit+members-1)/members*unit
	for r := range members {
		if c.Kind == ReduceScatter {
			width = c.Parts.Counts[r] * c.Type.Size
		}
		widest, b.bounds = max(widest, width), append(b.bounds, min(b.bounds[r]+width, len(c.Src)))
	}
	b.pieces = t.cutAmong(widest, c.Type.Size, members)
	// Lending is safe in place: a band is overwritten with its result, which its reader made after reading it.
	t.openOn(first, t.everyone, c.Src, b.pieces.size*members, b.pieces.count)
	if c.Kind != ReduceScatter {
		sources, readers := t.cast(c)
		if b.shows, b.gathers = !t.alone(readers), len(sources) > 0; b.shows {
			t.openOn(second, readers, c.Dst, b.pieces.size, b.pieces.count)
		}
	}
	if !b.gathers {
		b.item = all
	}
	t.operands = t.operands[:0]
	return b
}

// part is piece i of band r, as it lies in an item of the first lane.
func (b *bands) part(r, i int) part {
	origin := min(b.bounds[r]+i*b.pieces.size, b.bounds[r+1])
	return part{r * b.pieces.size, min(b.pieces.size, b.bounds[r+1]-origin), origin}
}

func (b *bands) step(t *Team) bool {
	for {
		moved := b.dealt < b.pieces.count && b.deal(t)
		moved = b.folded < b.dealt && b.fold(t) || moved
		moved = b.item < b.folded && b.pull(t, second, len(t.members), false, func(r int) (bool, bool) { return b.read(t, r) }) || moved
		if !moved {
			return b.folded == b.pieces.count && b.done()
		}
	}
}

func (b *bands) deal(t *Team) bool {
	row, ok := t.room(first, nil, b.pieces.size*len(t.members))
	if !ok {
		return false
	}
	t.parts = t.parts[:0]
	for r := range t.members {
		p := b.part(r, b.dealt)
		if t.parts = append(t.parts, p); r != t.rank && row != nil {
			t.stow(row[p.at:][:p.n], t.Call.Src[p.origin:][:p.n])
		}
	}
	t.publishParts(first, len(row), t.parts)
	b.dealt++
	return true
}

func (b *bands) fold(t *Team) bool {
	p := b.part(t.rank, b.folded)
	dst, _ := t.Call.window(t.Call.Dst, p.origin, p.n)
	out, ok := dst, true
	if b.shows {
		out, ok = t.room(second, dst, p.n)
	}
	// Only the first item comes even if it is empty.
	needed := p.n > 0 || b.folded == 0
	if !ok || needed && !t.collect(t.everyone, b.folded, p) {
		return false
	}
	if needed && dst == nil {
		t.combine(out)
	} else if needed { // the operator's stores would each fetch their line from a reader's cache, and a copy's do not
		t.combine(dst)
		t.stow(out, dst)
	}
	if b.shows {
		t.forward(second, p.n)
	}
	if b.folded++; b.folded < b.pieces.count {
		t.took(first, b.folded)
	}
	return true
}

func (b *bands) read(t *Team, r int) (more, ok bool) {
	if p := b.part(r, b.item); r != t.rank && p.n > 0 {
		data, ok := t.peek(second, r, b.item, part{0, p.n, p.origin})
		if !ok {
			return false, false
		}
		place(t.Call.Dst[p.origin:][:p.n], data)
	}
	return b.item+1 < b.pieces.count, true
}
