package datatype

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestExamplesOfTheStandard(t *testing.T) {
	old := must(Struct([]int{1, 1}, []int{0, 8}, []*Type{double, char}))
	olds := func(offsets ...int) (entries []entry) {
		for _, at := range offsets {
			entries = append(entries, entry{double, at}, entry{char, at + 8})
		}
		return entries
	}
	for _, c := range []struct {
		name          string
		typ           *Type
		lower, extent int
		entries       []entry
	}{
		{"padding", old, 0, 16, olds(0)},
		{"contiguous", must(Vector(1, 3, 0, old)), 0, 48, olds(0, 16, 32)},
		{"vector", must(Vector(2, 3, 4*16, old)), 0, 112, olds(0, 16, 32, 64, 80, 96)},
		{"negative stride", must(Vector(3, 1, -2*16, old)), -64, 80, olds(0, -32, -64)},
		{"indexed", must(Indexed([]int{3, 1}, []int{4 * 16, 0}, old)), 0, 112, olds(64, 80, 96, 0)},
		{"struct", must(Struct([]int{2, 1, 3}, []int{0, 16, 26}, []*Type{float, old, char})), 0, 32,
			[]entry{{float, 0}, {float, 4}, {double, 16}, {char, 24}, {char, 26}, {char, 27}, {char, 28}}},
		{"markers", must(Vector(1, 2, 0, Resized(integer, -3, 9))), -3, 18, []entry{{integer, 0}, {integer, 9}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := model{entries: c.entries}.resized(c.lower, c.extent)
			checkDescription(t, c.typ, m)
			mem, base := mapped(t, 256)
			for i := range mem {
				mem[i] = byte(i)
			}
			array := trial{typ: c.typ, count: 1, array: m}
			array.checkElements(t)
			packed := make([]byte, c.typ.Size())
			c.typ.Compile().Buffer(base+128, 1).Pack(packed, 0)
			for i, at := range m.offsets() {
				if got := int(packed[i]) - 128; got != at {
					t.Fatalf("packed byte %d comes from %d, want %d", i, got, at)
				}
			}
		})
	}
}

// The standard's example is FILEARRAY(100, 200, 300), distributed (CYCLIC(10), *, BLOCK) onto PROCESSES(2, 3).
func TestDarrayExampleOfTheStandard(t *testing.T) {
	for rank := range 6 {
		typ := must(Darray(6, rank, []int{100, 200, 300}, []Distribution{Cyclic, None, Block},
			[]int{10, 0, DefaultArgument}, []int{2, 1, 3}, true, char))
		got := [...][2]int{{typ.Size()}, pair(typ.Bounds()), pair(typ.TrueBounds())}
		want := [...][2]int{{1e6}, {0, 6e6}, {rank/3*10 + rank%3*2e6, 2e6 - 10}}
		if got != want {
			t.Errorf("rank %d: size, bounds and true bounds are %v, want %v", rank, got, want)
		}
	}
}

func TestAbsoluteAddresses(t *testing.T) {
	a, first := mapped(t, 4)
	b, second := mapped(t, 2)
	typ := must(Struct([]int{1, 2}, []int{int(first), int(second)}, []*Type{integer, char}))
	buffer := typ.Compile().Buffer(0, 1)
	buffer.Unpack([]byte("abcdef"), 0)
	packed := make([]byte, 6)
	buffer.Pack(packed, 0)
	view, _ := must(Indexed([]int{2}, []int{int(second)}, char)).View(0, 1)
	if got, want := string(bytes.Join([][]byte{a, b, packed, view}, []byte(" "))), "abcd ef abcdef ef"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEmptyTypeHasNoElements(t *testing.T) {
	empty := must(Vector(0, 1, 0, integer))
	if n, whole := empty.Elements(0); n != 0 || !whole {
		t.Errorf("Elements(0) = %d, %t", n, whole)
	}
	if n, whole := empty.Elements(4); n != 0 || whole {
		t.Errorf("Elements(4) = %d, %t", n, whole)
	}
	if n := empty.Bytes(3); n != 0 {
		t.Errorf("Bytes(3) = %d", n)
	}
}

func TestHugeTypesAreNotFlattened(t *testing.T) {
	mixed := must(Struct([]int{1, 1}, []int{0, 4}, []*Type{short, integer}))
	typ := must(Vector(1<<20, 1, 1<<40, must(Vector(1<<31, 3, 32, mixed))))
	if n, whole := typ.Elements(18<<51 - 4); typ.Size() != 18<<51 || n != 6<<51-1 || !whole {
		t.Errorf("size is %d, and all but 4 bytes hold %d elements, %t", typ.Size(), n, whole)
	}

	doubled := mixed
	for range 50 {
		doubled = must(Struct([]int{1, 1, 1}, []int{0, 1, 3}, []*Type{doubled, char, doubled}))
	}
	if got, want := doubled.Bytes(3<<50-1), 7<<50-1; got != want {
		t.Errorf("a type that doubles 50 times has %d bytes, want %d", got, want)
	}
	check.Equal(t, doubled.Compile().Buffer(0, 1).Len(), doubled.Size())
}

func TestMarkersSetOneBoundEach(t *testing.T) {
	lower, upper := Marker(false), Marker(true)
	of := func(offsets []int, types ...*Type) *Type {
		return must(Struct(slices.Repeat([]int{1}, len(types)), offsets, types))
	}
	both := of([]int{-3, 0, 6}, lower, integer, upper) // the example of MPI 2.2, section 4.1.6
	for name, c := range map[string]struct {
		typ  *Type
		want [2]int
	}{
		"both":                 {both, [2]int{-3, 9}},
		"repeated":             {must(Vector(1, 2, 0, both)), [2]int{-3, 18}},
		"upper":                {of([]int{4, 27}, integer, upper), [2]int{4, 23}},
		"lower, and padding":   {of([]int{-3, 0}, lower, integer), [2]int{-3, 8}},
		"data past the marker": {of([]int{0, 100}, of([]int{0, 8}, integer, upper), integer), [2]int{0, 8}},
		"the outer of two":     {of([]int{0, 8, 16}, integer, upper, upper), [2]int{0, 16}},
		"a marker is an entry": {of([]int{10}, upper), [2]int{10, 0}},
	} {
		if got := pair(c.typ.Bounds()); got != c.want {
			t.Errorf("%s: the bounds are %v, want %v", name, got, c.want)
		}
	}
}

// Random types are small, so this takes each loop and each size of block past its batches and its unrolling.
func TestLongArraysOfEachShape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size <= 40; size++ {
		var lengths, equal, offsets []int
		for i := range 20 {
			lengths, equal, offsets = append(lengths, 1+random.IntN(size)), append(equal, size), append(offsets, (19-i)*50+random.IntN(10))
		}
		for _, s := range []struct{ lengths, offsets []int }{{equal[:1], offsets[:1]}, {lengths[:3], offsets[:3]}, {equal, offsets}, {lengths, offsets}} {
			const count, extent = 700, 1000
			mem, base := mapped(t, count*extent)
			c := trial{generator: generator{random}, typ: Resized(must(Indexed(s.lengths, s.offsets, char)), 0, extent), mem: mem, base: base}
			for c.count = 0; c.count < count/len(s.lengths); c.count++ {
				for i, length := range s.lengths {
					for j := range length {
						c.array.entries = append(c.array.entries, entry{char, c.count*extent + s.offsets[i] + j})
					}
				}
			}
			c.mem = mem[:c.count*extent]
			copy(c.mem, c.noise(len(c.mem)))
			c.checkPacking(t)
		}
	}
}

func TestOffsetsPastFourGiB(t *testing.T) {
	const stride = 1<<31 + 8
	mem, base := mapped(t, 2*stride+1)
	must(Vector(3, 1, stride, char)).Compile().Buffer(base, 1).Unpack([]byte("abc"), 0)
	if got := string([]byte{mem[0], mem[stride], mem[2*stride]}); got != "abc" {
		t.Errorf("got %q", got)
	}
	if view, _ := must(Vector(2, stride, stride, char)).View(base, 1); len(view) != 2*stride {
		t.Errorf("the view has %d bytes, want %d", len(view), 2*stride)
	}
}

func TestPackingDoesNotAllocate(t *testing.T) {
	typ := must(Vector(3, 1, 24, must(Indexed([]int{1, 2}, []int{0, 8}, integer))))
	_, base := mapped(t, 4096)
	packed := make([]byte, 5*typ.Size())
	buffer := typ.Compile().Buffer(base, 5)
	if n := testing.AllocsPerRun(10, func() { buffer.Pack(packed, 0); buffer.Unpack(packed, 0) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestBadArguments(t *testing.T) {
	failure := func(_ *Type, err error) error { return err }
	one := []int{1}
	subarray := func(size, subsize, start int) error {
		return failure(Subarray([]int{size}, []int{subsize}, []int{start}, false, integer))
	}
	darray := func(size, rank int, d Distribution, argument int, grid ...int) error {
		n := len(grid)
		return failure(Darray(size, rank, slices.Repeat([]int{10}, n), slices.Repeat([]Distribution{d}, n),
			slices.Repeat([]int{argument}, n), grid, false, integer))
	}
	for i, c := range []struct {
		err, class error
		text       string
	}{
		{failure(Vector(-1, 1, 0, char)), fault.Count, "count -1"},
		{failure(Vector(1, -2, 0, char)), fault.Count, "length -2"},
		{failure(Vector(1<<32, 1<<32, 0, char)), fault.Count, "overflow"},
		{failure(Vector(1<<60, 1, 0, double)), fault.Count, "overflow"},
		{failure(Vector(4, 1, math.MinInt/2, char)), fault.Count, "overflow"},
		{failure(Vector(1, 1, 0, Resized(char, math.MaxInt, 1))), fault.Count, "overflow"},
		{failure(Indexed(one, []int{math.MaxInt}, char)), fault.Count, "overflow"},
		{failure(Indexed([]int{1, 1}, []int{math.MinInt, 0}, char)), fault.Count, "overflow"},
		{failure(Indexed([]int{1, -1}, []int{0, 0}, char)), fault.Count, "block 1"},
		{failure(Indexed(one, nil, char)), fault.Arg, "0 offsets"},
		{failure(Struct(one, one, nil)), fault.Arg, "0 datatypes"},
		{failure(Subarray(nil, nil, nil, false, char)), fault.Arg, "no dimensions"},
		{failure(Subarray(one, one, nil, false, char)), fault.Arg, "0 entries"},
		{subarray(0, 0, 0), fault.Arg, "not positive"},
		{subarray(4, 5, 0), fault.Arg, "do not lie"},
		{subarray(4, -1, 0), fault.Arg, "do not lie"},
		{subarray(4, 2, 3), fault.Arg, "do not lie"},
		{subarray(4, 2, -1), fault.Arg, "do not lie"},
		{subarray(1<<62, 1, 0), fault.Count, "overflow"},
		{darray(1, 0, Block, 5), fault.Arg, "no dimensions"},
		{darray(2, 2, Block, 5, 2), fault.Arg, "rank 2"},
		{darray(2, 0, Block, 5, 3), fault.Arg, "grid [3]"},
		{darray(2, 0, Block, 5, -1, -2), fault.Arg, "grid [-1 -2]"},
		{darray(2, 0, Block, 4, 2), fault.Arg, "do not cover"},
		{darray(2, 0, Cyclic, 0, 2), fault.Arg, "argument 0"},
		{darray(2, 0, 7, 1, 2), fault.Arg, "not a distribution"},
	} {
		if !errors.Is(c.err, c.class) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("case %d: got %v, want %v with %q", i, c.err, c.class, c.text)
		}
	}
}
