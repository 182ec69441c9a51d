package colltest

import (
	"math/rand/v2"
	"slices"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
)

// A trial is one call, whose inputs every rank can work out for every other.
type trial[T comparable] struct {
	*suite
	Element[T]
	name     string
	n        int
	salt     uint64
	blocking bool
	// For in place and for comm.Alloc: 0 if no rank does it, 1 if some do, and 2 if all do.
	placing, allocating int
	inPlace             bool
	buffers             []buffer[T]
	spare               []byte // of the arena
}

func everyCall[T comparable](s *suite, e Element[T], n int) {
	if n < 0 {
		return
	}
	s.rounds++
	for _, call := range calls[T](s.c.IsInter()) {
		x := &trial[T]{suite: s, Element: e, name: call.name, n: n, salt: s.common.Uint64(), spare: s.arena}
		x.blocking, x.placing, x.allocating = s.common.IntN(2) == 0, s.common.IntN(3), s.common.IntN(3)
		x.inPlace = s.own.IntN(2) < x.placing && !s.c.IsInter()
		call.try(x)
	}
}

// data is a rank's input. Blocks tell apart those of one rank.
func (x *trial[T]) data(side, rank, block, n int) []T {
	v, bits := make([]T, n), x.hash(side, rank, block)
	for i := range v {
		bits = bits*6364136223846793005 + 1442695040888963407
		v[i] = x.From(bits ^ bits>>32)
	}
	return v
}

func (x *trial[T]) hash(side, rank, block int) uint64 {
	return rand.NewPCG(x.salt, uint64(side+rank<<1+block<<32)).Uint64()
}

// mine and theirs are the n elements of one of a rank's blocks. A call with one operand has only block 0.
func (x *trial[T]) mine(block, n int) []T         { return x.data(x.side, x.c.Rank(), block, n) }
func (x *trial[T]) theirs(rank, block, n int) []T { return x.data(x.otherSide, rank, block, n) }

// length is that of a block in a call whose blocks vary.
func (x *trial[T]) length(side, rank, block int) int {
	h := x.hash(side, rank, block)
	return []int{0, x.n, x.n, int(h>>33) % (x.n + 1)}[h%4]
}

// serial folds the operands of the first ranks, one element at a time.
func (x *trial[T]) serial(ranks, n int) []T {
	sum := x.theirs(0, 0, n)
	for rank := 1; rank < ranks; rank++ {
		operand := x.theirs(rank, 0, n)
		for i := range sum {
			x.Op(sum[i:i+1], sum[i:i+1], operand[i:i+1])
		}
	}
	return sum
}

// A buffer is what a call gets, and what that must hold afterwards.
type buffer[T any] struct{ got, want []T }

func (b buffer[T]) part(at, n int) buffer[T] { return buffer[T]{b.got[at:][:n], b.want[at:][:n]} }

// holding returns a new buffer between two elements that must stay as they are.
func (x *trial[T]) holding(data []T) buffer[T] {
	guard := []T{x.From(x.salt)}
	b := buffer[T]{want: slices.Concat(guard, data, guard)}
	if size := (len(elem.Bytes(b.want)) + 63) &^ 63; x.own.IntN(2) < x.allocating && size <= len(x.spare) {
		b.got, x.spare = elem.Slice[T](x.spare)[:len(b.want)], x.spare[size:]
		copy(b.got, b.want)
	} else {
		b.got = slices.Clone(b.want)
	}
	x.buffers = append(x.buffers, b)
	return b.part(1, len(data))
}

func (x *trial[T]) blank(n int) buffer[T] {
	return x.holding(slices.Repeat([]T{x.From(^x.salt)}, n))
}

// unused is a buffer that the call must leave alone, whatever its length.
func (x *trial[T]) unused() buffer[T] {
	if x.own.IntN(2) == 0 {
		return buffer[T]{}
	}
	return x.blank(3)
}

// source holds data, and in place it is the given part of the destination.
func (x *trial[T]) source(data []T, inPlace func() buffer[T]) buffer[T] {
	if !x.inPlace {
		return x.holding(data)
	}
	b := inPlace()
	copy(b.got, data)
	return b
}

// result must come to hold want, and in place it is the part of the source that starts at element at.
func (x *trial[T]) result(want []T, src buffer[T], at int) (dst buffer[T]) {
	if x.inPlace {
		dst = src.part(at, len(want))
	} else {
		dst = x.blank(len(want))
	}
	copy(dst.want, want)
	return dst
}

func (x *trial[T]) expecting(want []T) buffer[T] {
	b := x.blank(len(want))
	copy(b.want, want)
	return b
}

// run makes the call in one of its two forms, and checks every buffer.
func (x *trial[T]) run(call func() error, start func() comm.Request) {
	if x.blocking {
		x.ok(call())
	} else {
		x.ok(comm.WaitAll(start()))
	}
	for i, b := range x.buffers {
		x.equal(i, b.got, b.want)
		clear(b.got) // which a peer that still reads it will notice
	}
}

func (x *trial[T]) ok(err error) {
	if err != nil {
		x.fail("%v", err)
	}
}

func (x *trial[T]) equal(buffer int, got, want []T) {
	if len(got) != len(want) {
		x.fail("buffer %d has %d elements, want %d", buffer, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			x.fail("element %d of %d in buffer %d is wrong", i, len(got), buffer)
		}
	}
}

func (x *trial[T]) fail(format string, args ...any) {
	x.t.Logf("seed %#x: %s of %d %T, root %d, blocking %v, in place %v, Alloc %d/2, limits %+v",
		x.seed, x.name, x.n, *new(T), x.role().arg, x.blocking, x.inPlace, x.allocating, coll.Limits)
	x.t.Fatalf(format, args...)
}
