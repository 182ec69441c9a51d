package coll

// In a climb the operands go up the tree unchanged, packed side by side in the tree's order. The summit has
// them all, so it can fold them in rank order whatever the placement. The results come down again.
//
// Cost: twice the tree's height in hops. Each domain sends one item and gets one; the summit combines p vectors.
type climb struct {
	tree      *tree
	pieces    pieces
	from      int     // of the results; -1 at the summit, and where none come
	to        []int32 // who gets them from here
	up, down  int     // pieces done
	gathering []byte  // room for the piece that is going up, once there is some
	children  int     // whose operands are in it
	packed    []byte  // the summit's own room
}

func (c *climb) start(t *Team) algorithm {
	call, tree := &t.Call, t.layers()
	*c = climb{tree: tree, pieces: t.cutAmong(len(call.Src), 1, len(t.members)), packed: c.packed}
	if call.Op != nil {
		c.pieces = t.cutAmong(len(call.Src), call.Type.Size, len(t.members))
	}
	if size := c.pieces.size * tree.size; tree.parent >= 0 {
		t.open(first, t.everyone[tree.parent:][:1], size, c.pieces.count)
	} else if cap(c.packed) <= size {
		c.packed = make([]byte, size+lineSize)
	}
	if c.from, c.to = t.spread(0); len(c.to) > 0 {
		t.open(second, c.to, c.pieces.size*c.results(t), c.pieces.count)
	}
	if c.from < 0 && tree.parent >= 0 {
		c.down = c.pieces.count
	}
	return c
}

// results is how many results come down to this member for each piece.
func (c *climb) results(t *Team) int {
	switch k := &kinds[t.Call.Kind]; {
	case k.flow == upwards:
		return c.tree.size
	case k.gathers:
		return len(t.members)
	default:
		return 1
	}
}

func (c *climb) step(t *Team) bool {
	for {
		rose := c.up < c.pieces.count && c.rise(t)
		if fell := c.down < c.up && c.fall(t); !rose && !fell {
			return c.up == c.pieces.count && c.down == c.pieces.count
		}
	}
}

// rise packs one piece of the subtree's operands, and passes it up.
func (c *climb) rise(t *Team) bool {
	own := c.pieces.of(t.Call.Src, c.up)
	if c.gathering == nil {
		if c.tree.parent >= 0 {
			c.gathering = t.reserve(first)
		} else if c.down == c.up {
			c.gathering = c.packed
		}
		if c.children = 0; c.gathering == nil {
			return false
		}
	}
	for ; c.children < len(c.tree.children); c.children++ {
		p := c.tree.below(c.children, len(own))
		data, ok := t.peek(first, int(c.tree.children[c.children]), c.up, part{n: p.n})
		if !ok {
			return false
		}
		place(c.gathering[p.at:], data)
	}
	place(c.gathering, own)
	if c.tree.parent >= 0 {
		t.publish(first, len(own)*c.tree.size)
	}
	if c.gathering, c.up = nil, c.up+1; c.up < c.pieces.count {
		t.took(first, c.up)
	}
	return true
}

// fall takes the results of one piece, and passes them down.
func (c *climb) fall(t *Team) bool {
	p := c.pieces.part(c.down)
	var room []byte
	if len(c.to) > 0 {
		if room = t.reserve(second); room == nil {
			return false
		}
	}
	var results []byte
	if c.from < 0 {
		results = c.compute(t, p.n)
	} else if data, ok := t.peek(second, c.from, c.down, c.mine(t, p.n)); ok {
		results = data
	} else {
		return false
	}
	if room != nil {
		place(room, results)
		t.publishParts(second, len(results), c.theirs(t, p.n))
	}
	c.keep(t, results, p)
	if c.down++; c.down < c.pieces.count {
		t.took(second, c.down)
	}
	return true
}

// mine is this member's part of the item that comes down, for operands of n bytes.
func (c *climb) mine(t *Team, n int) part {
	if kinds[t.Call.Kind].flow == upwards {
		return part{at: n * int(c.tree.position[t.rank]-c.tree.position[c.from]), n: n * c.tree.size}
	}
	return part{n: n * c.results(t)}
}

// theirs is the children's parts, or nil if they need everything.
func (c *climb) theirs(t *Team, n int) []part {
	if kinds[t.Call.Kind].flow != upwards {
		return nil
	}
	t.parts = t.parts[:0]
	for i := range c.to {
		t.parts = append(t.parts, c.tree.below(i, n))
	}
	return t.parts
}

// compute turns the packed operands of n bytes each into the results.
func (c *climb) compute(t *Team, n int) []byte {
	call := &t.Call
	if call.Op == nil || n == 0 {
		return c.packed[:n*len(t.members)]
	}
	operand := func(r int) []byte { return c.packed[int(c.tree.position[r])*n:][:n] }
	for r := 1; r < len(t.members); r++ {
		call.Op.Combine(operand(r), operand(r-1), operand(r))
	}
	if kinds[call.Kind].flow != upwards {
		return operand(len(t.members) - 1)
	}
	for r := len(t.members) - 1; r > 0 && call.Kind == Exscan; r-- {
		place(operand(r), operand(r-1))
	}
	return c.packed[:n*len(t.members)]
}

func (c *climb) keep(t *Team, results []byte, p part) {
	call := &t.Call
	if !kinds[call.Kind].gathers {
		dst, at := call.window(call.Dst, p.origin, p.n)
		place(dst, results[at:])
		return
	}
	for r := 0; r < len(t.members) && len(call.Dst) > 0; r++ {
		dst, at := call.window(call.in(r, len(t.members)), p.origin, p.n)
		place(dst, results[int(c.tree.position[r])*p.n+at:][:len(dst)])
	}
}
