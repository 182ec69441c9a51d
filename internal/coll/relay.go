package coll

// A relay spreads one member's buffer along the tree, a piece at a time. A short Scatter is
// a relay of all the blocks, of which each member keeps its own.
//
// Cost: the tree's height in hops to fill the pipeline; the data enters each domain once.
type relay struct {
	from   int // -1 where the data starts
	passes bool
	pieces pieces
	next   int
}

func (r *relay) start(t *Team) algorithm {
	length := int(t.header.length)
	if t.Call.Kind == Scatter {
		length *= len(t.members)
	}
	from, to := t.spread(int(t.header.root))
	r.open(t, from, to, t.cut(length, 1))
	return r
}

// spread returns from whom this member gets a result that starts at origin, or -1, and to whom it passes that on.
func (t *Team) spread(origin int) (from int, to []int32) {
	root := int(t.header.root)
	switch {
	case kinds[t.header.kind].flow != toRoot:
		return t.layers().away(origin)
	case root != origin && t.rank == origin:
		return -1, t.everyone[root:][:1]
	case root != origin && t.rank == root:
		return origin, nil
	default:
		return -1, nil
	}
}

func (r *relay) open(t *Team, from int, to []int32, pieces pieces) {
	*r = relay{from: from, passes: len(to) > 0, pieces: pieces}
	home := t.Call.Src
	if from >= 0 {
		home = t.Call.Dst
	}
	if len(home) != pieces.length {
		home = nil
	}
	if r.passes {
		t.openOn(second, to, home, pieces.size, pieces.count)
	}
}

func (r *relay) step(t *Team) bool {
	for r.next < r.pieces.count {
		if !r.pass(t) {
			return false
		}
	}
	return true
}

// pass handles one piece.
func (r *relay) pass(t *Team) bool {
	p := r.pieces.part(r.next)
	dst, at := t.Call.window(t.Call.Dst, p.origin, p.n)
	data, home, ok := r.pieces.of(t.Call.Src, r.next), dst, true
	if r.from < 0 {
		home = data
	}
	var room []byte
	if r.passes {
		room, ok = t.room(second, home, p.n)
	}
	if ok && r.from >= 0 {
		data, ok = t.peek(second, r.from, r.next, p)
	}
	if !ok {
		return false
	}
	if r.passes {
		t.stow(room, data)
		t.forward(second, p.n)
	}
	place(dst, data[at:])
	if r.next++; r.next < r.pieces.count && r.from >= 0 {
		t.took(second, r.next)
	}
	return true
}
