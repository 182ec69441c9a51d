package coll

import "github.com/shmpi/shmpi/internal/elem"

// In a fold every member shows its operand to those who need it, and each folds
// its own sources, in rank order, straight from their lanes.
//
// Cost: one hop; a member with s sources reads and combines s vectors.
type fold struct {
	sources      []int32
	pieces       pieces
	sent, folded int
}

func (f *fold) start(t *Team) algorithm {
	c := &t.Call
	sources, readers := t.cast(c)
	*f = fold{sources: sources, pieces: t.cut(int(c.header.length), c.Type.Size)}
	if len(sources) == 0 {
		f.folded = f.pieces.count
	}
	switch {
	case t.alone(readers):
		f.sent = f.pieces.count
	case elem.Overlap(c.Dst, c.Src):
		t.open(first, readers, f.pieces.size, f.pieces.count)
	default:
		t.openOn(first, readers, c.Src, f.pieces.size, f.pieces.count)
	}
	t.operands = t.operands[:0]
	return f
}

func (f *fold) step(t *Team) bool {
	for {
		sent := f.sent < f.pieces.count && t.send(first, f.pieces.of(t.Call.Src, f.sent))
		if sent {
			f.sent++
		}
		// In place, a piece must be out before its result overwrites it.
		if (f.folded >= f.sent || !f.foldPiece(t)) && !sent {
			return f.sent == f.pieces.count && f.folded == f.pieces.count
		}
	}
}

func (f *fold) foldPiece(t *Team) bool {
	p := f.pieces.part(f.folded)
	dst, at := t.Call.window(t.Call.Dst, p.origin, p.n)
	if !t.collect(f.sources, f.folded, part{at, len(dst), p.origin + at}) {
		return false
	}
	t.combine(dst)
	if f.folded++; f.folded < f.pieces.count {
		t.took(first, f.folded)
	}
	return true
}

// collect gathers in t.operands a part of each source's item, and reports whether it has all.
// This member's own operand is not read back from its lane.
func (t *Team) collect(sources []int32, item int, p part) bool {
	for _, source := range sources[len(t.operands):] {
		if int(source) == t.rank {
			t.operands = append(t.operands, t.Call.Src[p.origin:][:p.n])
		} else if operand, ok := t.peek(first, int(source), item, p); ok {
			t.operands = append(t.operands, operand)
		} else {
			return false
		}
	}
	return true
}

// combine folds t.operands into dst, which may be one of them, and empties the list.
func (t *Team) combine(dst []byte) {
	operands, last := t.operands, len(t.operands)-1
	t.operands = operands[:0]
	if last == 0 || len(dst) == 0 {
		place(dst, operands[0])
		return
	}
	sum := operands[0]
	if last > 1 {
		// The partial sums stay out of dst, which may be an operand, or in other cores' caches.
		partial := t.host.temporary(len(dst))
		for _, operand := range operands[1:last] {
			t.Call.Op.Combine(partial, sum, operand)
			sum = partial
		}
	}
	t.Call.Op.Combine(dst, sum, operands[last])
}
