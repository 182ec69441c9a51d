package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// The pipelined tree broadcast: one member's buffer spreads along the tree (tree.go), a piece at a time.
// A short Scatter is a broadcast of all the blocks, of which each member keeps its own.
//
// Restrictions: Bcast or Scatter, within one group.
// Cost: the tree's height in hops to fill the pipeline; the data enters each domain once.
type treeBcast struct {
	from     int // -1 where the data starts
	passesOn bool
	pieces   pieces
	next     int
}

func (b *treeBcast) start(t *transport.Transport, c *Call, l *layout) algorithm {
	length := int(c.header.Length)
	if c.Kind == Scatter {
		length *= l.size()
	}
	from, to := l.route(c, int(c.header.Root))
	b.open(t, c, from, to, l.cut(c, length, 1, 1))
	return b
}

func (b *treeBcast) open(t *transport.Transport, c *Call, from int, to []int32, pieces pieces) {
	*b = treeBcast{from: from, passesOn: len(to) > 0, pieces: pieces}
	home := c.Src
	if from >= 0 {
		home = c.Dst
	}
	if len(home) != pieces.length {
		home = nil
	}
	if b.passesOn {
		t.OpenOn(second, to, home, pieces.size, pieces.count)
	}
}

func (b *treeBcast) step(t *transport.Transport, c *Call) bool {
	for b.next < b.pieces.count {
		if !b.pass(t, c) {
			return false
		}
	}
	return true
}

// pass takes the next piece, and passes it on.
func (b *treeBcast) pass(t *transport.Transport, c *Call) bool {
	p := b.pieces.part(b.next)
	dst, at := c.resultPart(c.Dst, p.Origin, p.N)
	data, home, ok := b.pieces.of(c.Src, b.next), dst, true
	if b.from < 0 {
		home = data
	}
	var room []byte
	if b.passesOn {
		room, ok = t.ReserveAt(second, home, p.N)
	}
	if ok && b.from >= 0 {
		data, ok = t.Peek(second, b.from, b.next, p)
	}
	if !ok {
		return false
	}
	if b.passesOn {
		t.Fill(room, data)
		t.Forward(second, p.N)
	}
	place(dst, data[at:])
	if b.next++; b.next < b.pieces.count && b.from >= 0 {
		t.Release(second, b.next)
	}
	return true
}
