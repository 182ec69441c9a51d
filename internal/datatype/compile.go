package datatype

import "slices"

// A Packer is a type that has been compiled into loops, which move its data to and from packed bytes. It is immutable.
type Packer struct {
	size, longestRun              int // these are the type's
	trueLower, trueExtent, extent int
	single, array                 loop // for one element, and for as many as the packed bytes reach
}

// A loop is blocks of size bytes, stride apart from offset on. Each common shape has code of its own:
//
//	a strided element or strided blocks   no body
//	a subarray                            a body of one loop, for each further dimension
//	indexed blocks                        a body of runs that have one size
//	an array of structs                   a body of few runs
type loop struct {
	offset, count, stride, size int
	body                        *body // nil if a block is contiguous
}

// A body is the parts of a block, which are either all contiguous runs, or else loops.
type body struct {
	starts  []int // of each part among the packed bytes, and then their end
	offsets []int // of the runs in memory
	runSize int   // of every run, or 0 if they differ
	loops   []loop
}

// fewRuns are so few that a loop over them would take longer to start than to run.
const fewRuns = 8

// Compile takes time and memory in proportion to the arguments that t was made from.
func (t *Type) Compile() *Packer {
	p := &Packer{size: t.size, longestRun: t.longestRun, trueLower: t.trueLower, trueExtent: t.trueExtent, extent: t.extent}
	if t.size == 0 {
		return p
	}
	c := compiler{}
	p.single = c.loop(t.untyped)
	// A loop is bounded by the packed bytes, so two elements stand for any number.
	p.array = c.loop(repeat(t.untyped, 2, t.extent))
	return p
}

// A compiler compiles each group once, however many layouts share it.
type compiler map[*group]*body

func (c compiler) loop(p piece) loop {
	l := loop{offset: p.offset, count: p.count, stride: p.stride, size: p.size}
	if p.isRun() {
		l.stride = l.size
	}
	if p.group != nil {
		if c[p.group] == nil {
			c[p.group] = c.body(p.group.pieces)
		}
		l.body = c[p.group]
	}
	return l
}

func (c compiler) body(pieces []piece) *body {
	b := &body{starts: []int{0}}
	add := func(bytes int) { b.starts = append(b.starts, b.starts[len(b.starts)-1]+bytes) }
	if slices.ContainsFunc(pieces, func(p piece) bool { return p.group != nil || p.count > fewRuns }) {
		for _, p := range pieces {
			b.loops = append(b.loops, c.loop(p))
			add(p.bytes())
		}
		return b
	}
	b.runSize = pieces[0].size
	for _, p := range pieces {
		for i := range p.count {
			b.offsets = append(b.offsets, p.offset+i*p.stride)
			add(p.size)
		}
		if p.size != b.runSize {
			b.runSize = 0
		}
	}
	return b
}
