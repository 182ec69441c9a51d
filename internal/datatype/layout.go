package datatype

import "slices"

// A piece lays out data as count blocks of size bytes, stride apart from offset on, in type-map order.
// Its zero value is empty.
//
// Invariant: blocks that follow on in memory and have no group are one block, so data in one run is a piece that isRun.
type piece struct {
	offset, count, stride, size int

	group *group // the layout of a block, or nil if a block is contiguous
	basic *Type  // in a typed layout, what a contiguous block is an array of
}

// A group is a sequence of pieces, none of them empty. Layouts share groups and never copy them.
type group struct {
	pieces   []piece
	elements int // in a typed layout, the basic elements of all the pieces
}

func (p *piece) isRun() bool { return p.count == 1 && p.group == nil }

func (p *piece) bytes() int { return p.count * p.size }

// fold makes p count copies of itself, stride apart, unless that needs another level of the tree.
// Neither p nor count is empty.
func (p *piece) fold(count, stride int) (ok bool) {
	switch {
	case count == 1:
	case p.isRun() && stride == p.size:
		p.size *= count
	case p.count == 1:
		p.count, p.stride = count, stride
	case stride == p.count*p.stride:
		p.count *= count
	default:
		return false
	}
	return true
}

// repeat returns count copies of p, stride apart. Neither p nor count is empty.
func repeat(p piece, count, stride int) piece {
	if !p.fold(count, stride) {
		p = nest([]piece{p})
		p.count, p.stride = count, stride
	}
	return p
}

// nest returns one block that consists of pieces.
func nest(pieces []piece) piece {
	p := piece{count: 1, group: &group{pieces: pieces}}
	for i := range pieces {
		p.size += pieces[i].bytes()
		p.group.elements += pieces[i].count * pieces[i].blockElements()
	}
	return p
}

// A sequence collects the pieces of a new layout.
type sequence []piece

// add appends p, or lengthens the last run by it.
func (s *sequence) add(p piece) {
	if n := len(*s); n > 0 {
		last := &(*s)[n-1]
		if last.isRun() && p.isRun() && last.basic == p.basic && last.offset+last.size == p.offset {
			last.size += p.size
			return
		}
	}
	*s = append(*s, p)
}

// join returns the whole sequence as one piece.
func (s sequence) join() piece {
	if len(s) == 0 {
		return piece{}
	}
	if stride, ok := s.regular(); ok {
		return repeat(s[0], len(s), stride)
	}
	return nest(slices.Clone(s)) // without append's spare capacity
}

// regular reports whether the pieces are evenly spaced copies of the first.
func (s sequence) regular() (stride int, ok bool) {
	if len(s) > 1 {
		stride = s[1].offset - s[0].offset
	}
	want := s[0]
	for _, p := range s {
		if p != want {
			return 0, false
		}
		want.offset += stride
	}
	return stride, true
}
