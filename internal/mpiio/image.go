package mpiio

import (
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
)

// An image is a part of the file in shared memory. Barriers part those who fill it from those who empty it.
type image struct {
	data    []byte
	address int      // of data
	marks   []uint64 // a bit for each byte that is to be written; all clear between accesses
}

const wordBits = 64

func imageFootprint(size int) int { return size + size/8 }

func imageOver(mem []byte, size int) image {
	return image{mem[:size], int(datatype.AddressOf(mem)), elem.Slice[uint64](mem[size:imageFootprint(size):imageFootprint(size)])}
}

// mark sets the bits of runs that ascend. Other ranks may be setting those of the same words.
func (im *image) mark(runs []datatype.Run) {
	word, pending := 0, uint64(0) // short runs share a word, which then takes one locked instruction
	add := func(to int, set uint64) {
		if to != word && pending != 0 {
			atomic.OrUint64(&im.marks[word], pending)
			pending = 0
		}
		word, pending = to, pending|set
	}
	for _, r := range runs {
		first, last := r.Start/wordBits, (r.End()-1)/wordBits
		head, tail := ^uint64(0)<<(r.Start%wordBits), ^uint64(0)>>(wordBits-1-(r.End()-1)%wordBits)
		if first == last {
			add(first, head&tail)
			continue
		}
		add(first, head)
		for i := first + 1; i < last; i++ {
			im.marks[i] = ^uint64(0)
		}
		add(last, tail)
	}
	add(-1, 0)
}

// takeMarked yields the marked runs between two offsets, and clears them. Both are at the start of a word, or behind all marks.
func (im *image) takeMarked(from, to int) iter.Seq[datatype.Run] {
	return func(yield func(datatype.Run) bool) {
		if from >= to {
			return
		}
		words := im.marks[:(to+wordBits-1)/wordBits]
		defer clear(words[from/wordBits:])
		for start := nextBit(words, from, 0); start < to; {
			end := nextBit(words, start, ^uint64(0))
			if !yield(datatype.Run{Start: start, Len: end - start}) {
				return
			}
			start = nextBit(words, end, 0)
		}
	}
}

// nextBit returns the first bit from one on that differs from those of skip, or else the number of bits.
func nextBit(words []uint64, from int, skip uint64) int {
	for i, mask := from/wordBits, ^uint64(0)<<(from%wordBits); i < len(words); i, mask = i+1, ^uint64(0) {
		if differs := (words[i] ^ skip) & mask; differs != 0 {
			return i*wordBits + bits.TrailingZeros64(differs)
		}
	}
	return len(words) * wordBits
}
