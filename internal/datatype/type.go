// Package datatype holds MPI's datatypes as immutable type maps over C memory.
//
// Addresses are integers, so a base may be 0 (MPI_BOTTOM) under a type whose offsets are absolute.
// The caller of a method vouches for the memory, and for a count that is not negative and whose bytes fit an int.
package datatype

import "math"

// A Type is a type map. It is immutable, and so safe for concurrent use.
type Type struct {
	size                     int
	longestRun               int // the greatest count that lies in memory as it does packed
	lower, extent            int
	trueLower, trueExtent    int
	lowerMarked, upperMarked bool // the bound comes from Resized or a Marker, and sticks to what is built from this type
	alignment                int
	elements                 int
	externalSize             int
	uniform                  *Type
	class                    Class // of a basic type

	// Two layouts of the same data. The first keeps basic types apart; the second merges across them.
	typed, untyped piece
}

// A Class says how external32 converts a basic element.
type Class uint8

const (
	Raw               Class = iota // bytes as they are
	Signed                         // two's complement
	Unsigned                       // binary
	Float                          // the IEEE format of its size
	Complex                        // two Floats
	LongDouble                     // C's long double in 16 bytes: x87 on amd64, binary128 on arm64
	LongDoubleComplex              // two LongDoubles
)

// parts returns how many numbers make an element.
func (c Class) parts() int {
	if c == Complex || c == LongDoubleComplex {
		return 2
	}
	return 1
}

const maxAlignment = 16

// Basic returns a new basic type, distinct from every other.
// Both sizes are positive, and only those of an integer may differ.
func Basic(class Class, size, externalSize int) *Type {
	t := &Type{
		size:         size,
		extent:       size,
		trueExtent:   size,
		alignment:    min(size/class.parts(), maxAlignment),
		elements:     1,
		externalSize: externalSize,
		class:        class,
	}
	t.uniform = t
	t.typed = piece{count: 1, size: size, basic: t}
	t.untyped = t.typed
	t.setLongestRun()
	return t
}

// Unaligned returns a new basic type that needs no padding, as in a file.
func Unaligned(size int) *Type {
	t := Basic(Raw, size, size)
	t.alignment = 1
	return t
}

func (t *Type) setLongestRun() {
	switch {
	case t.size == 0, t.untyped.isRun() && t.extent == t.size:
		t.longestRun = math.MaxInt
	case t.untyped.isRun():
		t.longestRun = 1
	default:
		t.longestRun = 0
	}
}

// Size returns the bytes of data in t.
func (t *Type) Size() int { return t.size }

// ExternalSize returns the bytes that t takes in external32.
func (t *Type) ExternalSize() int { return t.externalSize }

// Bounds returns t's lower bound, and the distance from one t to the next in an array.
func (t *Type) Bounds() (lower, extent int) { return t.lower, t.extent }

// TrueBounds returns the span of t's data, without padding or resizing.
func (t *Type) TrueBounds() (lower, extent int) { return t.trueLower, t.trueExtent }

// Uniform returns the one basic type that t consists of, or nil if it has several or is empty.
func (t *Type) Uniform() *Type { return t.uniform }
