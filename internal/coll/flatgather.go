package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// The flat (or linear) gather: each member writes one buffer for all its readers, who copy it straight
// from its lane. With one source it is a broadcast, and with nothing to write a barrier.
//
// Restrictions: no operator, and the same data for every reader. The destination is written while the source
// may still be going out, so they overlap only where a member's own block is in place already.
// Cost: one hop; one copy in, and one copy out for each source.
type flatGather struct {
	layout  *layout
	sources []int32
	pieces  pieces
	sent    int
	intake
}

func (g *flatGather) start(t *transport.Transport, c *Call, l *layout) algorithm {
	sources, readers := l.partners(c)
	*g = flatGather{layout: l, sources: sources, pieces: l.cut(c, len(c.Src), 1, 1)}
	if l.isAlone(readers) {
		g.sent = g.pieces.count
	} else {
		t.OpenOn(first, readers, c.Src, g.pieces.size, g.pieces.count)
	}
	return g
}

func (g *flatGather) step(t *transport.Transport, c *Call) bool {
	for {
		sent := g.sent < g.pieces.count && t.Send(first, g.pieces.of(c.Src, g.sent))
		if sent {
			g.sent++
		}
		writing := g.sent < g.pieces.count
		if !g.take(t, first, len(g.sources), writing, func(i int) (bool, bool) { return g.read(t, c, i) }) && !sent {
			return !writing && g.done()
		}
	}
}

// read copies the current piece of source i.
func (g *flatGather) read(t *transport.Transport, c *Call, i int) (more, ok bool) {
	l, from := g.layout, int(g.sources[i])
	if l.blockIndex(c, i) < 0 {
		return false, true
	}
	dst := c.in(i, len(g.sources))
	pieces := l.cut(c, len(dst), 1, 1)
	if g.item >= pieces.count {
		return false, true
	}
	if g.item == 0 && !l.hasOneLength(c.Kind, c.Mode) {
		length := len(c.Src)
		if from != l.rank {
			if length, ok = t.PeekLength(from); !ok {
				return false, false
			}
		}
		if !l.checkLength(t, c, from, length, len(dst)) {
			return false, false
		}
	}
	data, ok := pieces.of(c.Src, g.item), true
	if from != l.rank {
		data, ok = t.Peek(first, from, g.item, pieces.part(g.item))
	}
	if ok {
		place(pieces.of(dst, g.item), data)
	}
	return g.item+1 < pieces.count, ok
}
