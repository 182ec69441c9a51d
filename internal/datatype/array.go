package datatype

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// A Distribution says how Darray deals a dimension out to processes.
type Distribution int

// The values that the MPI standard's ABI gives these constants.
const (
	None   Distribution = 16
	Block  Distribution = 17
	Cyclic Distribution = 18

	DefaultArgument = 19
)

// An axis selects indices from a dimension of the given size:
// count blocks of length indices, period apart from start on, and then one of only tail indices.
type axis struct {
	size                               int
	start, count, period, length, tail int
}

// Subarray returns a box within an array of olds. Its bounds are those of the whole array.
// It allows an empty box, as MPICH does, though the standard does not ask for that.
func Subarray(sizes, subsizes, starts []int, fortranOrder bool, old *Type) (*Type, error) {
	if err := checkShape(sizes, len(subsizes), len(starts)); err != nil {
		return nil, err
	}
	axes := make([]axis, len(sizes))
	for i, size := range sizes {
		if subsizes[i] < 0 || starts[i] < 0 || starts[i] > size-subsizes[i] {
			return nil, fault.New(fault.Arg, "%d elements from index %d do not lie in dimension %d, of size %d",
				subsizes[i], starts[i], i, size)
		}
		axes[i] = axis{size: size, start: starts[i], count: 1, length: subsizes[i]}
	}
	return array(axes, fortranOrder, old)
}

// Darray returns rank's share of an array of olds that is distributed over a row-major grid of size processes.
// Its bounds are those of the whole array.
func Darray(size, rank int, sizes []int, distributions []Distribution, arguments, grid []int, fortranOrder bool, old *Type) (*Type, error) {
	if err := checkShape(sizes, len(distributions), len(arguments), len(grid)); err != nil {
		return nil, err
	}
	if err := checkGrid(size, rank, grid); err != nil {
		return nil, err
	}
	axes := make([]axis, len(sizes))
	for i, processes := range slices.Backward(grid) {
		length, err := distributions[i].blockLength(arguments[i], sizes[i], processes)
		if err != nil {
			return nil, fault.New(fault.Arg, "dimension %d: %v", i, err)
		}
		axes[i] = deal(sizes[i], length, processes, rank%processes)
		rank /= processes
	}
	return array(axes, fortranOrder, old)
}

// checkShape checks an array's sizes, and the lengths of the other lists that have an entry for each dimension.
func checkShape(sizes []int, lengths ...int) error {
	if len(sizes) == 0 {
		return fault.New(fault.Arg, "the array has no dimensions")
	}
	for _, n := range lengths {
		if n != len(sizes) {
			return fault.New(fault.Arg, "a list of %d entries describes an array of %d dimensions", n, len(sizes))
		}
	}
	for i, size := range sizes {
		if size <= 0 {
			return fault.New(fault.Arg, "size %d of dimension %d is not positive", size, i)
		}
	}
	return nil
}

func checkGrid(size, rank int, grid []int) error {
	if rank < 0 || rank >= size {
		return fault.New(fault.Arg, "rank %d is not among %d processes", rank, size)
	}
	var a arithmetic
	product := 1
	for _, processes := range grid {
		product = a.mul(product, processes)
	}
	if a.overflowed || product != size || slices.Min(grid) <= 0 {
		return fault.New(fault.Arg, "the grid %v is not one of %d processes", grid, size)
	}
	return nil
}

// blockLength returns the argument of the cyclic distribution that d amounts to (MPI 5.0, section 6.1.4).
func (d Distribution) blockLength(argument, size, processes int) (int, error) {
	share := (size-1)/processes + 1
	switch {
	case d == None:
		return size, nil
	case d != Block && d != Cyclic:
		return 0, fault.New(fault.Arg, "%d is not a distribution", d)
	case d == Block && argument == DefaultArgument:
		return share, nil
	case argument == DefaultArgument:
		return 1, nil
	case argument <= 0:
		return 0, fault.New(fault.Arg, "distribution argument %d is not positive", argument)
	case d == Block && argument < share:
		return 0, fault.New(fault.Arg, "%d blocks of %d do not cover %d elements", processes, argument, size)
	}
	return argument, nil
}

// deal hands out size indices to processes in turn, length at a time, and returns those that fall to one.
func deal(size, length, processes, coordinate int) axis {
	whole := size / length
	a := axis{size: size, start: coordinate * length, count: whole / processes, period: processes * length, length: length}
	switch last := whole % processes; {
	case coordinate < last:
		a.count++
	case coordinate == last:
		a.tail = size % length
	}
	return a
}

// array nests the axes around old, from the one whose index varies fastest.
func array(axes []axis, fortranOrder bool, old *Type) (*Type, error) {
	if !fortranOrder {
		slices.Reverse(axes)
	}
	for _, a := range axes {
		var b builder
		// Every displacement that place uses is within this extent, so none needs a check of its own.
		extent := b.mul(a.size, old.extent)
		b.place(a.start*old.extent, a.count, a.period*old.extent, a.length, old)
		b.place((a.start+a.count*a.period)*old.extent, 1, 0, a.tail, old)
		selected, err := b.finish()
		if err != nil {
			return nil, err
		}
		old = Resized(selected, 0, extent)
	}
	return old, nil
}
