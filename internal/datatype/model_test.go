package datatype

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"unsafe"
)

var (
	char    = Basic(Raw, 1, 1)
	short   = Basic(Signed, 2, 2)
	integer = Basic(Signed, 4, 4)
	long    = Basic(Signed, 8, 4)
	float   = Basic(Float, 4, 4)
	double  = Basic(Float, 8, 8)
	zomplex = Basic(Complex, 16, 16)

	alignments = map[*Type]int{char: 1, short: 2, integer: 4, long: 8, float: 4, double: 8, zomplex: 8}
)

func must(t *Type, err error) *Type {
	if err != nil {
		panic(err)
	}
	return t
}

// mapped returns n bytes outside Go's heap, and their address.
func mapped(tb testing.TB, n int) ([]byte, uintptr) {
	mem, err := syscall.Mmap(-1, 0, n, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_NORESERVE)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = syscall.Munmap(mem) })
	return mem, uintptr(unsafe.Pointer(&mem[0]))
}

// A model is a type map as the standard writes it: a flat list, with markers.
type model struct {
	entries        []entry
	lowers, uppers []int
}

type entry struct {
	basic *Type
	at    int
}

// put appends an array of n olds at offset.
func (m *model) put(offset, n int, old model) {
	_, extent := old.bounds()
	for i := range n {
		at := offset + i*extent
		for _, e := range old.entries {
			m.entries = append(m.entries, entry{e.basic, at + e.at})
		}
		for j := range old.lowers {
			m.lowers, m.uppers = append(m.lowers, at+old.lowers[j]), append(m.uppers, at+old.uppers[j])
		}
	}
}

func (m model) resized(lower, extent int) model {
	return model{m.entries, []int{lower}, []int{lower + extent}}
}

func (m model) trueBounds() (lower, extent int) {
	if len(m.entries) == 0 {
		return 0, 0
	}
	lower, upper := m.entries[0].at, m.entries[0].at
	for _, e := range m.entries {
		lower, upper = min(lower, e.at), max(upper, e.at+e.basic.size)
	}
	return lower, upper - lower
}

func (m model) bounds() (lower, extent int) {
	if len(m.lowers) > 0 {
		return slices.Min(m.lowers), slices.Max(m.uppers) - slices.Min(m.lowers)
	}
	alignment := 1
	for _, e := range m.entries {
		alignment = max(alignment, alignments[e.basic])
	}
	lower, extent = m.trueBounds()
	for extent%alignment != 0 {
		extent++
	}
	return lower, extent
}

// offsets returns where each packed byte lies.
func (m model) offsets() (offsets []int) {
	for _, e := range m.entries {
		for i := range e.basic.size {
			offsets = append(offsets, e.at+i)
		}
	}
	return offsets
}

// selection returns the elements of an array of m whose indices all pass keep.
func (m model) selection(sizes []int, fortranOrder bool, keep func(dimension, index int) bool) model {
	total := 1
	for _, size := range sizes {
		total *= size
	}
	_, extent := m.bounds()
	var selected model
	for element := range total {
		kept, rest := true, element
		for d := range sizes {
			if !fortranOrder {
				d = len(sizes) - 1 - d
			}
			kept, rest = kept && keep(d, rest%sizes[d]), rest/sizes[d]
		}
		if kept {
			selected.put(element*extent, 1, m)
		}
	}
	return selected.resized(0, total*extent)
}

// A generator makes random types with their models. It favours distances that let pieces merge.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...int) int { return choices[g.IntN(len(choices))] }

func (g generator) length() int { return g.pick(0, 1, 1, 1, 1, 2, 2, 2, 3, 4) }

func (g generator) near(snug int) int { return g.pick(snug, snug, 2*snug, -snug, g.IntN(81)-40) }

func (g generator) nested(depth int) (*Type, model) {
	if depth == 0 {
		basics := []*Type{char, short, integer, long, float, double, zomplex}
		basic := basics[g.IntN(len(basics))]
		return basic, model{entries: []entry{{basic, 0}}}
	}
	old, oldModel := g.nested(depth - 1)
	var m model
	switch g.IntN(7) {
	case 0, 1:
		count, length := g.length(), g.length()
		stride := g.near(length * old.extent)
		for i := range count {
			m.put(i*stride, length, oldModel)
		}
		return must(Vector(count, length, stride, old)), m
	case 2:
		lengths, offsets, _, m := g.blocks(func() (*Type, model) { return old, oldModel })
		return must(Indexed(lengths, offsets, old)), m
	case 3, 4:
		lengths, offsets, types, m := g.blocks(func() (*Type, model) { return g.nested(g.IntN(depth)) })
		return must(Struct(lengths, offsets, types)), m
	case 5:
		lower, extent := g.near(0), g.near(old.size)
		return Resized(old, lower, extent), oldModel.resized(lower, extent)
	}
	sizes := make([]int, 1+g.IntN(3))
	for i := range sizes {
		sizes[i] = 1 + g.IntN(12/len(sizes))
	}
	if g.IntN(2) == 0 {
		return g.subarray(sizes, old, oldModel)
	}
	return g.darray(sizes, old, oldModel)
}

func (g generator) blocks(member func() (*Type, model)) (lengths, offsets []int, types []*Type, m model) {
	at := g.near(0)
	for range g.IntN(5) {
		t, tm := member()
		length := g.length()
		lengths, offsets, types = append(lengths, length), append(offsets, at), append(types, t)
		m.put(at, length, tm)
		at += g.near(length * t.extent)
	}
	return lengths, offsets, types, m
}

func (g generator) subarray(sizes []int, old *Type, m model) (*Type, model) {
	var subsizes, starts []int
	for _, size := range sizes {
		n := g.pick(size, 1+g.IntN(size), g.IntN(size))
		subsizes, starts = append(subsizes, n), append(starts, g.IntN(size-n+1))
	}
	fortran := g.IntN(2) == 0
	return must(Subarray(sizes, subsizes, starts, fortran, old)),
		m.selection(sizes, fortran, func(d, i int) bool { return starts[d] <= i && i < starts[d]+subsizes[d] })
}

func (g generator) darray(sizes []int, old *Type, m model) (*Type, model) {
	var distributions []Distribution
	var arguments, lengths, grid, coordinates []int
	size, rank := 1, 0
	for _, n := range sizes {
		processes := 1 + g.IntN(3)
		coordinate := g.IntN(processes)
		share, extra := (n+processes-1)/processes, g.IntN(3)
		c := []struct {
			distribution     Distribution
			argument, length int
		}{
			{None, -1, n},
			{Block, DefaultArgument, share},
			{Block, share + extra, share + extra},
			{Cyclic, DefaultArgument, 1},
			{Cyclic, 1 + extra, 1 + extra},
		}[g.IntN(5)]
		distributions, arguments, lengths = append(distributions, c.distribution), append(arguments, c.argument), append(lengths, c.length)
		grid, coordinates = append(grid, processes), append(coordinates, coordinate)
		size, rank = size*processes, rank*processes+coordinate
	}
	fortran := g.IntN(2) == 0
	return must(Darray(size, rank, sizes, distributions, arguments, grid, fortran, old)),
		m.selection(sizes, fortran, func(d, i int) bool { return i/lengths[d]%grid[d] == coordinates[d] })
}
