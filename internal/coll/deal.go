package coll

import (
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
)

// In a deal a member has a block for each reader. Its items are rows of
// equal cells, and each reader takes the next bytes of its block from its own cell.
//
// Cost: one hop; every block is copied in and out, or only out if it is lent.
type deal struct {
	sources, readers []int32
	cell             int
	items, sent      int
	inPlace          bool
	put, got         []int    // bytes of each block
	whole            [][]byte // a source's block, if this member can read it where it lies
	intake
}

// A label starts each cell of the first item.
type label struct {
	length int64
	ref    segment.Ref // of the block, if it is lent
	lead   int64       // where the data starts in the cell
}

const labelSize = 24

// lead lets a short block share its label's line, and keeps a long one aligned.
func (d *deal) lead() int {
	if d.cell <= 2*lineSize {
		return labelSize
	}
	return lineSize
}

func (d *deal) start(t *Team) algorithm {
	c := &t.Call
	sources, readers := t.cast(c)
	*d = deal{sources: sources, readers: readers, put: zeros(d.put, len(readers)), got: zeros(d.got, len(sources)), whole: zeros(d.whole, len(sources))}
	if t.alone(readers) {
		return d
	}
	for i := 0; i < len(sources) && kinds[c.Kind].flow == amongAll && !d.inPlace; i++ {
		d.inPlace = elem.Overlap(c.in(i, len(sources)), c.out(i, len(readers)))
	}
	longest := 0
	for i, r := range readers {
		if out := c.out(i, len(readers)); int(r) != t.rank && d.loan(t, out) == 0 {
			longest = max(longest, len(out))
		}
	}
	// All members cut blocks of one length alike. So in place, the bytes
	// that item k brings overwrite only those that item k has taken away.
	piece := min(longest, max(longestPiece(len(readers)), Limits.LeastPiece))
	if !kinds[c.Kind].varied {
		piece = t.cutAmong(longest, 1, len(readers)).size
	}
	if d.cell = (piece + labelSize + lineSize - 1) &^ (lineSize - 1); d.cell > 2*lineSize {
		d.cell = (piece + 2*lineSize - 1) &^ (lineSize - 1)
	}
	d.items = (d.lead() + longest + d.cell - 1) / d.cell
	t.open(first, readers, d.cell*len(readers), d.items)
	t.outlets[first].whereabouts.cell = uint32(d.cell)
	return d
}

func zeros[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func (d *deal) loan(t *Team, block []byte) segment.Ref {
	if d.inPlace { // the block would be overwritten while its reader may still be at it
		return 0
	}
	return t.lendable(block)
}

func (d *deal) step(t *Team) bool {
	for {
		sent := d.sent < d.items && d.send(t)
		writing := d.sent < d.items
		pulled := (!writing || d.item < d.sent) && d.pull(t, first, len(d.sources), writing, func(i int) (bool, bool) { return d.read(t, i) })
		if !sent && !pulled {
			return !writing && d.done()
		}
	}
}

func (d *deal) send(t *Team) bool {
	row := t.reserve(first)
	if row == nil {
		return false
	}
	t.parts = t.parts[:0]
	for i, r := range d.readers {
		n := 0
		if int(r) != t.rank {
			n = d.fill(t, i, row[i*d.cell:][:d.cell])
		}
		t.parts = append(t.parts, part{at: i * d.cell, n: n})
	}
	t.publishParts(first, len(row), t.parts)
	d.sent++
	return true
}

// fill returns how much of reader i's cell it has used.
func (d *deal) fill(t *Team, i int, cell []byte) (used int) {
	out := t.Call.out(i, len(d.readers))
	if d.sent == 0 {
		l := label{int64(len(out)), d.loan(t, out), int64(d.lead())}
		if l.ref != 0 {
			d.put[i], t.lending[first] = len(out), true
		}
		*segment.View[label](cell), used = l, d.lead()
	}
	n := min(len(cell)-used, len(out)-d.put[i])
	t.stow(cell[used:][:n], out[d.put[i]:][:n])
	d.put[i] += n
	return used + n
}

func (d *deal) read(t *Team, i int) (more, ok bool) {
	from, cell, dst := int(d.sources[i]), t.outIndex(i), t.Call.in(i, len(d.sources))
	if cell < 0 || d.item > 0 && d.got[i] == len(dst) {
		return false, true
	}
	var data []byte
	switch {
	case d.whole[i] != nil:
		ok = true
	case from == t.rank:
		d.whole[i] = t.Call.out(cell, len(d.readers))
		ok = t.fits(from, len(d.whole[i]), len(dst))
	default:
		if data, ok = t.peekCell(from, d.item, cell); ok && d.item == 0 {
			data, ok = d.unlabel(t, i, data, len(dst))
		}
	}
	if !ok {
		return false, false
	}
	if whole := d.whole[i]; whole != nil {
		// While there is more to send it goes a cell at a time, which keeps the readers busy.
		if data = whole[d.got[i]:]; d.sent < d.items {
			data = data[:min(len(data), d.cell-d.lead())]
		}
	}
	n := min(len(data), len(dst)-d.got[i])
	place(dst[d.got[i]:][:n], data[:n])
	if d.got[i] += n; d.got[i] == len(dst) {
		d.whole[i] = nil
	}
	return d.got[i] < len(dst), true
}

// unlabel returns the data in source i's cell of the first item.
func (d *deal) unlabel(t *Team, i int, cell []byte, length int) (data []byte, ok bool) {
	from := int(d.sources[i])
	if len(cell) < labelSize {
		return nil, t.garbled(from)
	}
	switch l := segment.View[label](cell); {
	case !t.fits(from, int(l.length), length):
		return nil, false
	case l.ref != 0 && t.mirrored == nil:
		d.whole[i], ok = t.borrow(from, l.ref, length)
		return nil, ok
	case l.ref != 0 || uint64(l.lead) > uint64(len(cell)):
		return nil, t.garbled(from)
	default:
		return cell[l.lead:], true
	}
}
