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
	data                         span
	lowers, uppers               span  // of the markers of each kind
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
	if old.lowerMarked {
		b.lowers.cover(b.add(least, old.lower), b.add(greatest, old.lower))
	}
	if upper := b.add(old.lower, old.extent); old.upperMarked {
		b.uppers.cover(b.add(least, upper), b.add(greatest, upper))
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

// finish returns the type.
func (b *builder) finish() (*Type, error) {
	t := &Type{
		size:         b.size,
		trueLower:    b.data.lower,
		trueExtent:   b.sub(b.data.upper, b.data.lower),
		lowerMarked:  b.lowers.set,
		upperMarked:  b.uppers.set,
		alignment:    b.alignment,
		elements:     b.elements,
		externalSize: b.externalSize,
	}
	t.lower, t.extent = b.bounds()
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

// bounds are those of the markers, which may put the upper below the lower. A bound without markers is that of all
// entries, and an upper one is then padded to the strictest alignment (MPI 5.0, section 6.1.6).
func (b *builder) bounds() (lower, extent int) {
	var entries span
	for _, s := range []span{b.data, b.lowers, b.uppers} {
		if s.set {
			entries.cover(s.lower, s.upper)
		}
	}
	if lower = entries.lower; b.lowers.set {
		lower = b.lowers.lower
	}
	if b.uppers.set {
		return lower, b.sub(b.uppers.upper, lower)
	}
	extent = b.sub(entries.upper, lower)
	alignment := max(b.alignment, 1)
	return lower, b.add(extent, (alignment-extent%alignment)%alignment)
}

// A span is the least lower and the greatest upper bound it has covered.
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
