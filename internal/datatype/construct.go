package datatype

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// Vector returns count blocks of blockLength olds each, strideBytes apart.
func Vector(count, blockLength, strideBytes int, old *Type) (*Type, error) {
	if count < 0 {
		return nil, fault.New(fault.Count, "count %d is negative", count)
	}
	if blockLength < 0 {
		return nil, fault.New(fault.Count, "block length %d is negative", blockLength)
	}
	var b builder
	b.place(0, count, strideBytes, blockLength, old)
	return b.finish()
}

// Indexed returns blocks of olds, each with its own length and offset.
func Indexed(blockLengths, byteOffsets []int, old *Type) (*Type, error) {
	return Struct(blockLengths, byteOffsets, slices.Repeat([]*Type{old}, len(blockLengths)))
}

// Struct returns blocks that each have their own length, offset and type.
// Like every constructor, it pads the extent as C does, unless a member was resized.
func Struct(blockLengths, byteOffsets []int, types []*Type) (*Type, error) {
	if len(byteOffsets) != len(blockLengths) {
		return nil, fault.New(fault.Arg, "%d offsets for %d blocks", len(byteOffsets), len(blockLengths))
	}
	if len(types) != len(blockLengths) {
		return nil, fault.New(fault.Arg, "%d datatypes for %d blocks", len(types), len(blockLengths))
	}
	var b builder
	for i, length := range blockLengths {
		if length < 0 {
			return nil, fault.New(fault.Count, "length %d of block %d is negative", length, i)
		}
		b.place(byteOffsets[i], 1, 0, length, types[i])
	}
	return b.finish()
}

// Resized returns old's data with the given bounds.
func Resized(old *Type, lower, extent int) *Type {
	t := *old
	t.lower, t.extent, t.lowerMarked, t.upperMarked = lower, extent, true, true
	t.setLongestRun()
	return &t
}

// Marker returns MPI_LB or MPI_UB: a type without data, whose place in a Struct sets that one bound.
func Marker(upper bool) *Type {
	t := &Type{lowerMarked: !upper, upperMarked: upper}
	t.setLongestRun()
	return t
}
