package datatype

import (
	"math"

	"github.com/shmpi/shmpi/internal/fault"
)

// A builder makes a type out of copies of others.
type builder struct {
	arithmetic
	size, externalSize, elements int
	alignment                    int
	data, markers                span
	first                        *Type // what Uniform says of the first member with data
	mixed                        bool
	typed, untyped               sequence
}

// place appends count blocks, stride apart from offset on, each an array of length olds.
func (b *builder) place(offset, count, stride, length int, old *Type) {
	if count == 0 || length == 0 {
		return
	}
	// The least and the greatest displacement of a copy of old.
	across, within := b.mul(count-1, stride), b.mul(length-1, old.extent)
	least := b.add(offset, b.add(min(across, 0), min(within, 0)))
	greatest := b.add(offset, b.add(max(across, 0), max(within, 0)))
	if old.marked {
		b.markers.cover(b.add(least, old.lower), b.add(greatest, b.add(old.lower, old.extent)))
	}
	if old.size == 0 {
		return
	}
	b.data.cover(b.add(least, old.trueLower), b.add(greatest, old.trueLower+old.trueExtent))

	copies := b.mul(count, length)
	b.size = b.add(b.size, b.mul(copies, old.size))
	b.externalSize = b.add(b.externalSize, b.mul(copies, old.externalSize))
	b.elements += copies * old.elements // at most size
	b.alignment = max(b.alignment, old.alignment)
	if b.first == nil {
		b.first = old.uniform
	}
	b.mixed = b.mixed || old.uniform == nil || old.uniform != b.first

	spread := func(p piece) piece {
		p = repeat(repeat(p, length, old.extent), count, stride)
		p.offset += offset
		return p
	}
	b.typed.add(spread(old.typed))
	untyped := old.untyped
	untyped.basic = nil
	b.untyped.add(spread(untyped))
}

// finish returns the type. Its bounds are its markers if it has any, or else the span of its data,
// padded to a multiple of the strictest alignment (MPI 5.0, section 6.1.6).
func (b *builder) finish() (*Type, error) {
	t := &Type{
		size:         b.size,
		trueLower:    b.data.lower,
		trueExtent:   b.sub(b.data.upper, b.data.lower),
		marked:       b.markers.set,
		alignment:    b.alignment,
		elements:     b.elements,
		externalSize: b.externalSize,
	}
	if t.marked {
		t.lower, t.extent = b.markers.lower, b.sub(b.markers.upper, b.markers.lower)
	} else if b.data.set {
		padding := (t.alignment - t.trueExtent%t.alignment) % t.alignment
		t.lower, t.extent = t.trueLower, b.add(t.trueExtent, padding)
	}
	if b.overflowed {
		return nil, fault.New(fault.Count, "the datatype's size or bounds overflow an address")
	}
	t.typed = b.typed.join()
	if b.mixed {
		t.untyped = b.untyped.join()
	} else {
		t.uniform, t.untyped = b.first, t.typed
	}
	t.setLongestRun()
	return t, nil
}

// A span is the least lower and the greatest upper bound it has covered. Markers may put upper below lower.
type span struct {
	lower, upper int
	set          bool
}

func (s *span) cover(lower, upper int) {
	if s.set {
		lower, upper = min(lower, s.lower), max(upper, s.upper)
	}
	*s = span{lower, upper, true}
}

// An arithmetic remembers whether any of its results overflowed.
type arithmetic struct{ overflowed bool }

func (a *arithmetic) add(x, y int) int {
	a.overflowed = a.overflowed || (x+y < x) != (y < 0)
	return x + y
}

func (a *arithmetic) sub(x, y int) int {
	a.overflowed = a.overflowed || (x-y > x) != (y < 0)
	return x - y
}

func (a *arithmetic) mul(x, y int) int {
	a.overflowed = a.overflowed || x != 0 && (x*y/x != y || x == -1 && y == math.MinInt)
	return x * y
}
