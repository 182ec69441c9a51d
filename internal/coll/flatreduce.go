package coll

import (
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
)

// The flat (or linear) reduce: each member writes its operand for those who need it, and each
// of those combines its own sources, in rank order, straight from their lanes.
//
// Restrictions: none; it serves every reduction and scan, on intercommunicators too.
// Cost: one hop; a member with s sources reads and combines s·n bytes.
type flatReduce struct {
	sources       []int32
	pieces        pieces
	sent, reduced int
	operands      operands
}

func (f *flatReduce) start(t *transport.Transport, c *Call, l *layout) algorithm {
	sources, readers := l.partners(c)
	*f = flatReduce{sources: sources, pieces: l.cut(c, int(c.header.Length), c.Type.Size, 1), operands: f.operands[:0]}
	if len(sources) == 0 {
		f.reduced = f.pieces.count
	}
	switch {
	case l.isAlone(readers):
		f.sent = f.pieces.count
	case elem.Overlap(c.Dst, c.Src):
		t.Open(first, readers, f.pieces.size, f.pieces.count)
	default:
		t.OpenOn(first, readers, c.Src, f.pieces.size, f.pieces.count)
	}
	return f
}

func (f *flatReduce) step(t *transport.Transport, c *Call) bool {
	for {
		sent := f.sent < f.pieces.count && t.Send(first, f.pieces.of(c.Src, f.sent))
		if sent {
			f.sent++
		}
		// In place, a piece must be out before its result overwrites it.
		if (f.reduced >= f.sent || !f.reducePiece(t, c)) && !sent {
			return f.sent == f.pieces.count && f.reduced == f.pieces.count
		}
	}
}

func (f *flatReduce) reducePiece(t *transport.Transport, c *Call) bool {
	p := f.pieces.part(f.reduced)
	dst, at := c.resultPart(c.Dst, p.Origin, p.N)
	if !f.operands.collect(t, c, f.sources, f.reduced, transport.Part{At: at, N: len(dst), Origin: p.Origin + at}) {
		return false
	}
	f.operands.reduce(t, c.Op, dst)
	if f.reduced++; f.reduced < f.pieces.count {
		t.Release(first, f.reduced)
	}
	return true
}
