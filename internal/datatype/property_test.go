package datatype

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// A trial is an array of a random type in memory, with guard bytes on either side.
type trial struct {
	generator
	typ    *Type
	count  int
	array  model
	mem    []byte
	origin int // the index in mem of base, which may lie outside it
	base   uintptr
}

func TestRandomTypesAgreeWithTheirTypeMaps(t *testing.T) {
	const guard = 32
	for seed := range uint64(4000) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := trial{generator: generator{rand.New(rand.NewPCG(seed, 0))}}
			var m model
			c.typ, m = c.nested(1 + c.IntN(4))
			checkDescription(t, c.typ, m)

			c.count = c.length()
			c.array.put(0, c.count, m)
			lower, extent := c.array.trueBounds()
			c.mem, c.base = mapped(t, extent+2*guard)
			c.origin = guard - lower
			c.base += uintptr(c.origin)
			copy(c.mem, c.noise(len(c.mem)))

			c.checkElements(t)
			c.checkView(t)
			c.checkPacking(t)
			c.checkRuns(t)
			c.checkExternal(t)
		})
	}
}

func (g generator) noise(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(g.Uint32())
	}
	return b
}

func pair(lower, extent int) [2]int { return [2]int{lower, extent} }

func checkDescription(t *testing.T, typ *Type, m model) {
	if got, want := typ.Size(), len(m.offsets()); got != want {
		t.Fatalf("size is %d, want %d", got, want)
	}
	if got, want := pair(typ.Bounds()), pair(m.bounds()); got != want {
		t.Fatalf("bounds are %v, want %v", got, want)
	}
	if got, want := pair(typ.TrueBounds()), pair(m.trueBounds()); got != want {
		t.Fatalf("true bounds are %v, want %v", got, want)
	}
	var uniform *Type
	if len(m.entries) > 0 && !slices.ContainsFunc(m.entries, func(e entry) bool { return e.basic != m.entries[0].basic }) {
		uniform = m.entries[0].basic
	}
	if typ.Uniform() != uniform {
		t.Errorf("Uniform is %p, want %p", typ.Uniform(), uniform)
	}
}

func (c *trial) checkElements(t *testing.T) {
	length := 0
	for i, e := range c.array.entries {
		if n, whole := c.typ.Elements(length + e.basic.size - 1); n != i || whole != (e.basic.size == 1) {
			t.Fatalf("a byte short of %d elements counts as %d, %t", i+1, n, whole)
		}
		length += e.basic.size
		if n, whole := c.typ.Elements(length); n != i+1 || !whole {
			t.Fatalf("Elements(%d) = %d, %t, want %d", length, n, whole, i+1)
		}
		if got := c.typ.Bytes(i + 1); got != length {
			t.Fatalf("Bytes(%d) = %d, want %d", i+1, got, length)
		}
	}
}

func (c *trial) checkView(t *testing.T) {
	offsets, run := c.array.offsets(), true
	for i, at := range offsets {
		run = run && at == offsets[0]+i
	}
	view, ok := c.typ.View(c.base, c.count)
	switch {
	case ok != run:
		t.Errorf("View reports %t, want %t", ok, run)
	case !run || len(offsets) == 0:
		if view != nil {
			t.Errorf("View has %d bytes, want nil", len(view))
		}
	case len(view) != len(offsets) || &view[0] != &c.mem[c.origin+offsets[0]]:
		t.Error("View is not the array's memory")
	}
}

// checkPacking moves the whole array, and then parts that start and end anywhere.
func (c *trial) checkPacking(t *testing.T) {
	offsets, buffer := c.array.offsets(), c.typ.Compile().Buffer(c.base, c.count)
	check.Equal(t, buffer.Len(), len(offsets))
	for from, to, parts := 0, len(offsets), 0; parts < 4; parts++ {
		packed := make([]byte, to-from)
		buffer.Pack(packed, from)
		for i, at := range offsets[from:to] {
			if packed[i] != c.mem[c.origin+at] {
				t.Fatalf("of bytes %d to %d, packed byte %d is not the one at %d", from, to, from+i, at)
			}
		}
		// Entries that overlap may be unpacked in any order, so they all get one value.
		values, want := c.noise(len(c.mem)), slices.Clone(c.mem)
		for i, at := range offsets[from:to] {
			packed[i], want[c.origin+at] = values[c.origin+at], values[c.origin+at]
		}
		if buffer.Unpack(packed, from); !bytes.Equal(c.mem, want) {
			t.Fatalf("memory is wrong after unpacking bytes %d to %d of %d", from, to, len(offsets))
		}
		from = c.IntN(len(offsets) + 1)
		to = from + c.IntN(len(offsets)-from+1)
	}
}

// checkExternal compares the array with its basic elements, converted one by one.
func (c *trial) checkRuns(t *testing.T) {
	offsets, b := c.array.offsets(), c.typ.Compile().Buffer(0, c.count)
	if len(offsets) == 0 {
		return
	}
	from := c.IntN(len(offsets))
	want, got := offsets[from:from+c.IntN(len(offsets)-from+1)], []int{}
	runs := b.AppendRuns(nil, from, len(want))
	for i, r := range runs {
		check.Equal(t, i > 0 && runs[i-1].End() == r.Start, false)
		for at := r.Start; at < r.End(); at++ {
			got = append(got, at)
		}
	}
	check.Equal(t, got, want)
	check.Equal(t, Listed(runs).AppendRuns(nil, 0, len(want)), runs)
	check.Equal(t, b.Address(from), offsets[from])
	span, _ := b.Span()
	check.Equal(t, pair(span.Start, span.Len), pair(c.array.trueBounds()))

	ascends := slices.IsSorted(offsets) && len(slices.Compact(slices.Clone(offsets))) == len(offsets)
	if check.Equal(t, c.typ.Order(c.count) == Ascending, ascends); ascends {
		check.Equal(t, b.Below(offsets[from], 0, len(offsets)), from)
	}
}

func (c *trial) checkExternal(t *testing.T) {
	var want []byte
	for _, e := range c.array.entries {
		element := make([]byte, e.basic.ExternalSize())
		e.basic.PackExternal(element, c.base+uintptr(e.at), 1)
		want = append(want, element...)
	}
	got := c.noise(c.count * c.typ.ExternalSize())
	if c.typ.PackExternal(got, c.base, c.count); !bytes.Equal(got, want) {
		t.Fatalf("external32 is %x, want %x", got, want)
	}
	for _, n := range []int{len(want), c.IntN(len(want) + 1)} {
		src, before := c.noise(n), slices.Clone(c.mem)
		c.typ.UnpackExternal(c.base, c.count, src)
		after := slices.Clone(c.mem)
		copy(c.mem, before)
		for _, e := range c.array.entries {
			if len(src) < e.basic.ExternalSize() {
				break
			}
			e.basic.UnpackExternal(c.base+uintptr(e.at), 1, src)
			src = src[e.basic.ExternalSize():]
		}
		if !bytes.Equal(after, c.mem) {
			t.Fatalf("memory is wrong after unpacking %d of %d external bytes", n, len(want))
		}
	}
}
