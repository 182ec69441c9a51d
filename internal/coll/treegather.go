package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// A tree gather and then a broadcast. The operands go up the tree (tree.go) unchanged, packed side by side in the tree's order.
// Member 0, at the top, has them all, so it can combine them in rank order whatever the placement. The results come down again.
//
// Restrictions: equal blocks, within one group; not Bcast or Scatter.
// Cost: twice the tree's height in hops. Each domain sends one item and gets one; member 0 combines p·n bytes.
type treeGatherBcast struct {
	tree      *tree
	pieces    pieces
	from      int     // of the results; -1 at the top, and where none come
	to        []int32 // who gets them from here
	up, down  int     // pieces done
	gathering []byte  // room for the piece that is going up, once there is some
	children  int     // whose operands are in it
	packed    []byte  // the top's own room
	parts     []transport.Part
}

func (g *treeGatherBcast) start(t *transport.Transport, c *Call, l *layout) algorithm {
	tree, unit := l.needTree(), 1
	if c.Op != nil {
		unit = c.Type.Size
	}
	*g = treeGatherBcast{tree: tree, pieces: l.cut(c, len(c.Src), unit, l.size()), packed: g.packed, parts: g.parts}
	if size := g.pieces.size * tree.size; tree.parent >= 0 {
		t.Open(first, l.only(tree.parent), size, g.pieces.count)
	} else if cap(g.packed) <= size {
		g.packed = make([]byte, size+lineSize)
	}
	if g.from, g.to = l.route(c, 0); len(g.to) > 0 {
		t.Open(second, g.to, g.pieces.size*g.results(t, c), g.pieces.count)
	}
	if g.from < 0 && tree.parent >= 0 {
		g.down = g.pieces.count
	}
	return g
}

// results is how many results come down to this member for each piece.
func (g *treeGatherBcast) results(t *transport.Transport, c *Call) int {
	switch k := &kinds[c.Kind]; {
	case k.flow == upwards:
		return g.tree.size
	case k.gathers:
		return t.Size()
	default:
		return 1
	}
}

func (g *treeGatherBcast) step(t *transport.Transport, c *Call) bool {
	for {
		gathered := g.up < g.pieces.count && g.passUp(t, c)
		if spread := g.down < g.up && g.passDown(t, c); !gathered && !spread {
			return g.up == g.pieces.count && g.down == g.pieces.count
		}
	}
}

// passUp packs the next piece of the subtree's operands for the parent.
func (g *treeGatherBcast) passUp(t *transport.Transport, c *Call) bool {
	own := g.pieces.of(c.Src, g.up)
	if g.gathering == nil {
		if g.tree.parent >= 0 {
			g.gathering = t.Reserve(first)
		} else if g.down == g.up {
			g.gathering = g.packed
		}
		if g.children = 0; g.gathering == nil {
			return false
		}
	}
	for ; g.children < len(g.tree.children); g.children++ {
		p := g.tree.below(g.children, len(own))
		data, ok := t.Peek(first, int(g.tree.children[g.children]), g.up, transport.Part{N: p.N})
		if !ok {
			return false
		}
		place(g.gathering[p.At:], data)
	}
	place(g.gathering, own)
	if g.tree.parent >= 0 {
		t.Publish(first, len(own)*g.tree.size, nil)
	}
	if g.gathering, g.up = nil, g.up+1; g.up < g.pieces.count {
		t.Release(first, g.up)
	}
	return true
}

// passDown takes the results of the next piece, and passes them on.
func (g *treeGatherBcast) passDown(t *transport.Transport, c *Call) bool {
	p := g.pieces.part(g.down)
	var room []byte
	if len(g.to) > 0 {
		if room = t.Reserve(second); room == nil {
			return false
		}
	}
	var results []byte
	if g.from < 0 {
		results = g.compute(c, t.Size(), p.N)
	} else if data, ok := t.Peek(second, g.from, g.down, g.ownPart(t, c, p.N)); ok {
		results = data
	} else {
		return false
	}
	if room != nil {
		place(room, results)
		t.Publish(second, len(results), g.childParts(c, p.N))
	}
	g.keep(c, t.Size(), results, p)
	if g.down++; g.down < g.pieces.count {
		t.Release(second, g.down)
	}
	return true
}

// ownPart is this member's part of the item that comes down, for operands of n bytes.
func (g *treeGatherBcast) ownPart(t *transport.Transport, c *Call, n int) transport.Part {
	if kinds[c.Kind].flow == upwards {
		return transport.Part{At: n * int(g.tree.position[t.Rank()]-g.tree.position[g.from]), N: n * g.tree.size}
	}
	return transport.Part{N: n * g.results(t, c)}
}

// childParts is nil if the children need everything.
func (g *treeGatherBcast) childParts(c *Call, n int) []transport.Part {
	if kinds[c.Kind].flow != upwards {
		return nil
	}
	g.parts = g.parts[:0]
	for i := range g.to {
		g.parts = append(g.parts, g.tree.below(i, n))
	}
	return g.parts
}

// compute turns the packed operands of n bytes each into the results.
func (g *treeGatherBcast) compute(c *Call, members, n int) []byte {
	if c.Op == nil || n == 0 {
		return g.packed[:n*members]
	}
	operand := func(r int) []byte { return g.packed[int(g.tree.position[r])*n:][:n] }
	for r := 1; r < members; r++ {
		c.Op.Combine(operand(r), operand(r-1), operand(r))
	}
	if kinds[c.Kind].flow != upwards {
		return operand(members - 1)
	}
	for r := members - 1; r > 0 && c.Kind == Exscan; r-- {
		place(operand(r), operand(r-1))
	}
	return g.packed[:n*members]
}

// keep copies this member's own results of a piece to the destination.
func (g *treeGatherBcast) keep(c *Call, members int, results []byte, p transport.Part) {
	if !kinds[c.Kind].gathers {
		dst, at := c.resultPart(c.Dst, p.Origin, p.N)
		place(dst, results[at:])
		return
	}
	for r := 0; r < members && len(c.Dst) > 0; r++ {
		dst, at := c.resultPart(c.in(r, members), p.Origin, p.N)
		place(dst, results[int(g.tree.position[r])*p.N+at:][:len(dst)])
	}
}
