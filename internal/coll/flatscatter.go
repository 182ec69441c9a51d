package coll

import (
	"slices"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
)

// The flat (or linear) scatter: a member has a block for each reader. Its items are rows of equal cells,
// and each reader takes the next bytes of its block from its own cell. With every member a source, it is an all-to-all.
//
// Restrictions: no operator.
// Cost: one hop; every block is copied in and out, or only out if it is exposed.
type flatScatter struct {
	layout           *layout
	sources, readers []int32
	cell             int
	items, sent      int
	inPlace          bool
	put, got         []int    // bytes of each block
	whole            [][]byte // a source's block, if this member can read it where it lies
	parts            []transport.Part
	intake
}

// A label starts each cell of the first item.
type label struct {
	length int64
	ref    segment.Ref // of the block, if it is exposed
	lead   int64       // where the data starts in the cell
}

const labelSize = 24

// lead lets a short block share its label's line, and keeps a long one aligned.
func (s *flatScatter) lead() int {
	if s.cell <= 2*lineSize {
		return labelSize
	}
	return lineSize
}

func (s *flatScatter) start(t *transport.Transport, c *Call, l *layout) algorithm {
	sources, readers := l.partners(c)
	*s = flatScatter{
		layout: l, sources: sources, readers: readers, parts: s.parts,
		put: zeros(s.put, len(readers)), got: zeros(s.got, len(sources)), whole: zeros(s.whole, len(sources)),
	}
	if l.isAlone(readers) {
		return s
	}
	for i := 0; i < len(sources) && kinds[c.Kind].flow == amongAll && !s.inPlace; i++ {
		s.inPlace = elem.Overlap(c.in(i, len(sources)), c.out(i, len(readers)))
	}
	longest := 0
	for i, r := range readers {
		if out := c.out(i, len(readers)); int(r) != l.rank && s.locate(t, out) == 0 {
			longest = max(longest, len(out))
		}
	}
	// All members cut blocks of one length alike. So in place, the bytes
	// that item k brings overwrite only those that item k has taken away.
	piece := min(longest, max(longestPiece(len(readers)), Limits.LeastPiece))
	if !kinds[c.Kind].varied {
		piece = l.cut(c, longest, 1, len(readers)).size
	}
	if s.cell = (piece + labelSize + lineSize - 1) &^ (lineSize - 1); s.cell > 2*lineSize {
		s.cell = (piece + 2*lineSize - 1) &^ (lineSize - 1)
	}
	s.items = (s.lead() + longest + s.cell - 1) / s.cell
	t.OpenCells(readers, s.cell, s.items)
	return s
}

func zeros[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// locate returns the Ref of a block that is to be exposed, and 0 for one that is copied.
func (s *flatScatter) locate(t *transport.Transport, block []byte) segment.Ref {
	if s.inPlace { // the block would be overwritten while its reader may still be at it
		return 0
	}
	return t.Locate(block)
}

func (s *flatScatter) step(t *transport.Transport, c *Call) bool {
	for {
		sent := s.sent < s.items && s.send(t, c)
		writing := s.sent < s.items
		took := (!writing || s.item < s.sent) && s.take(t, first, len(s.sources), writing, func(i int) (bool, bool) { return s.read(t, c, i) })
		if !sent && !took {
			return !writing && s.done()
		}
	}
}

// send writes the next row.
func (s *flatScatter) send(t *transport.Transport, c *Call) bool {
	row := t.Reserve(first)
	if row == nil {
		return false
	}
	s.parts = s.parts[:0]
	for i, r := range s.readers {
		n := 0
		if int(r) != t.Rank() {
			n = s.fill(t, c.out(i, len(s.readers)), i, row[i*s.cell:][:s.cell])
		}
		s.parts = append(s.parts, transport.Part{At: i * s.cell, N: n})
	}
	t.Publish(first, len(row), s.parts)
	s.sent++
	return true
}

// fill puts the next bytes of reader i's block in its cell, and returns how much of that it has used.
func (s *flatScatter) fill(t *transport.Transport, block []byte, i int, cell []byte) (used int) {
	if s.sent == 0 {
		l := label{int64(len(block)), s.locate(t, block), int64(s.lead())}
		if l.ref != 0 {
			s.put[i] = len(block)
			t.Expose()
		}
		*segment.View[label](cell), used = l, s.lead()
	}
	n := min(len(cell)-used, len(block)-s.put[i])
	t.Fill(cell[used:][:n], block[s.put[i]:][:n])
	s.put[i] += n
	return used + n
}

// read copies this member's cell of source i's current row.
func (s *flatScatter) read(t *transport.Transport, c *Call, i int) (more, ok bool) {
	from, cell, dst := int(s.sources[i]), s.layout.blockIndex(c, i), c.in(i, len(s.sources))
	if cell < 0 || s.item > 0 && s.got[i] == len(dst) {
		return false, true
	}
	var data []byte
	switch {
	case s.whole[i] != nil:
		ok = true
	case from == t.Rank():
		s.whole[i] = c.out(cell, len(s.readers))
		ok = s.layout.checkLength(t, c, from, len(s.whole[i]), len(dst))
	default:
		if data, ok = t.PeekCell(from, s.item, cell); ok && s.item == 0 {
			data, ok = s.readLabel(t, c, i, data, len(dst))
		}
	}
	if !ok {
		return false, false
	}
	if whole := s.whole[i]; whole != nil {
		// While there is more to send it goes a cell at a time, which keeps the readers busy.
		if data = whole[s.got[i]:]; s.sent < s.items {
			data = data[:min(len(data), s.cell-s.lead())]
		}
	}
	n := min(len(data), len(dst)-s.got[i])
	place(dst[s.got[i]:][:n], data[:n])
	if s.got[i] += n; s.got[i] == len(dst) {
		s.whole[i] = nil
	}
	return s.got[i] < len(dst), true
}

// readLabel returns the data in this member's cell of source i's first row, from whom it expects length bytes in all.
func (s *flatScatter) readLabel(t *transport.Transport, c *Call, i int, cell []byte, length int) (data []byte, ok bool) {
	from := int(s.sources[i])
	if len(cell) < labelSize {
		t.Reject(from)
		return nil, false
	}
	switch l := segment.View[label](cell); {
	case !s.layout.checkLength(t, c, from, int(l.length), length):
		return nil, false
	case l.ref != 0:
		s.whole[i], ok = t.ReadExposed(from, l.ref, length)
		return nil, ok
	case uint64(l.lead) > uint64(len(cell)):
		t.Reject(from)
		return nil, false
	default:
		return cell[l.lead:], true
	}
}
