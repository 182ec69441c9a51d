package datatype

import (
	"slices"
	"sort"
)

// A Run is bytes that follow on in memory, or in a file.
type Run struct{ Start, Len int }

// End is the address behind r.
func (r Run) End() int { return r.Start + r.Len }

// AppendRuns appends where n of b's packed bytes lie, from offset on. Runs that follow on are joined.
func (b Buffer) AppendRuns(runs []Run, offset, n int) []Run {
	list := runList{runs, len(runs)}
	if n > 0 {
		b.loop().list(&list, int(b.base), offset, n)
	}
	return list.runs
}

type runList struct {
	runs  []Run
	first int // those before it are the caller's
}

func (l *runList) add(start, n int) {
	if last := len(l.runs) - 1; last >= l.first && l.runs[last].End() == start {
		l.runs[last].Len += n
	} else {
		l.runs = append(l.runs, Run{start, n})
	}
}

func (l *loop) list(to *runList, base, skip, n int) {
	at := base + l.offset
	if l.body == nil && l.stride == l.size {
		to.add(at+skip, n)
		return
	}
	for at, skip = at+skip/l.size*l.stride, skip%l.size; n > 0; at, skip = at+l.stride, 0 {
		part := min(l.size-skip, n)
		if n -= part; l.body == nil {
			to.add(at+skip, part)
		} else {
			l.body.list(to, at, skip, part)
		}
	}
}

func (b *body) list(to *runList, at, skip, n int) {
	i := b.partAt(skip)
	for skip -= b.starts[i]; n > 0; i, skip = i+1, 0 {
		part := min(b.starts[i+1]-b.starts[i]-skip, n)
		if n -= part; b.loops == nil {
			to.add(at+b.offsets[i]+skip, part)
		} else {
			b.loops[i].list(to, at, skip, part)
		}
	}
}

// Address is that of the packed byte at an offset.
func (b Buffer) Address(offset int) int {
	at := int(b.base)
	for l := b.loop(); ; {
		at, offset = at+l.offset+offset/l.size*l.stride, offset%l.size
		if l.body == nil {
			return at + offset
		}
		i := l.body.partAt(offset)
		if offset -= l.body.starts[i]; l.body.loops == nil {
			return at + l.body.offsets[i] + offset
		}
		l = &l.body.loops[i]
	}
}

// partAt returns the index of the part that has a packed byte.
func (b *body) partAt(offset int) int {
	i, _ := slices.BinarySearch(b.starts[1:], offset+1)
	return i
}

// Below counts the packed bytes that lie before an address, of the n from offset on. They ascend.
func (b Buffer) Below(address, offset, n int) int {
	return sort.Search(n, func(i int) bool { return b.Address(offset+i) >= address })
}

// Listed returns the buffer that consists of the runs, none of which is empty.
func Listed(runs []Run) Buffer {
	b := &body{starts: make([]int, len(runs)+1), offsets: make([]int, len(runs))}
	for i, r := range runs {
		b.offsets[i], b.starts[i+1] = r.Start, b.starts[i]+r.Len
	}
	size := b.starts[len(runs)]
	return Buffer{packer: &Packer{size: size, single: loop{count: 1, size: size, body: b}}, count: 1}
}

// At is b, moved by a distance.
func (b Buffer) At(distance int) Buffer {
	b.base += uintptr(distance)
	return b
}

// Part is the ith of n parts of b, which have as many elements each.
func (b Buffer) Part(i, n int) Buffer {
	b.count /= n
	return b.At(i * b.count * b.packer.extent)
}

// View returns the memory of b, if it is one run.
func (b Buffer) View() (mem []byte, ok bool) {
	if b.packer == nil || b.count > b.packer.longestRun {
		return nil, b.packer == nil
	}
	return Memory(b.base+uintptr(b.packer.trueLower), b.Len()), true
}

// Span is the least run that covers b, which is not empty and was made from a type. It reports false if that overflows an address.
func (b Buffer) Span() (span Run, ok bool) {
	var a arithmetic
	t := b.packer
	last := a.mul(b.count-1, t.extent)
	span.Start = a.add(a.add(int(b.base), t.trueLower), min(last, 0))
	span.Len = a.add(t.trueExtent, max(last, a.sub(0, last)))
	a.add(span.Start, span.Len)
	return span, !a.overflowed
}

// An Order says how the runs of a layout follow each other.
type Order uint8

// The orders, from the strictest.
const (
	Ascending   Order = iota // each starts at the end of the one before, or behind it
	Overlapping              // each starts where the one before does, or behind that
	Unordered
)

// Order is that of an array of count ts, which is at least 1.
func (t *Type) Order(count int) Order {
	if t.size == 0 {
		return Ascending
	}
	array := repeat(t.untyped, count, t.extent)
	return array.course().order
}

// A course sums up a sequence of runs.
type course struct {
	first, last, end int // where the first and the last run start, and where the furthest ends
	order            Order
}

func (c course) then(next course) course {
	if c.order = max(c.order, next.order); next.first < c.last {
		c.order = Unordered
	} else if next.first < c.end {
		c.order = max(c.order, Overlapping)
	}
	c.last, c.end = next.last, max(c.end, next.end)
	return c
}

func (c course) at(offset int) course {
	return course{c.first + offset, c.last + offset, c.end + offset, c.order}
}

func (p *piece) course() course {
	block := course{end: p.size}
	if p.group != nil {
		block = p.group.pieces[0].course()
		for i := range p.group.pieces[1:] {
			block = block.then(p.group.pieces[i+1].course())
		}
	}
	whole := block
	if p.count > 1 { // the last two blocks stand for every pair
		whole = block.at((p.count - 2) * p.stride).then(block.at((p.count - 1) * p.stride))
		whole.first = block.first
	}
	return whole.at(p.offset)
}
