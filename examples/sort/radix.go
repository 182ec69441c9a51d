package main

import (
	"math"
	"math/bits"
	"slices"
)

const (
	maxDigitBits = 11 // both tables of counts fit in the L1
	minRadixKeys = 32 // fewer are quicker to compare
)

// A radixSorter sorts keys within one rank. It keeps its memory between calls.
type radixSorter struct {
	spare        []uint64
	lower, upper [1 << maxDigitBits]uint32
}

// sort orders keys by the two leading digits of their range, which are wide enough
// to leave few ties among evenly spread keys, and then sorts each run of ties.
func (s *radixSorter) sort(keys []uint64) {
	if len(keys) < minRadixKeys {
		slices.Sort(keys)
		return
	}
	low, high := extremes(keys)
	if low == high {
		return
	}
	width := min(bits.Len(uint(len(keys)))/2+3, maxDigitBits)
	shift := uint(max(0, bits.Len64(high-low)-2*width)) % 64
	s.sortDigits(keys, low, shift, uint(width))
	if shift == 0 {
		return
	}
	for i := 1; i < len(keys); i++ {
		prefix := (keys[i-1] - low) >> shift
		start := i - 1
		for i < len(keys) && (keys[i]-low)>>shift == prefix {
			i++
		}
		if i-start > 1 {
			s.sort(keys[start:i])
		}
	}
}

// sortDigits orders keys by (key-low)>>shift, which is two digits of that width.
func (s *radixSorter) sortDigits(keys []uint64, low uint64, shift, width uint) {
	s.spare = slices.Grow(s.spare[:0], len(keys))
	spare, lower, upper := s.spare[:len(keys)], s.lower[:1<<width], s.upper[:1<<width]
	clear(lower)
	clear(upper)
	mask := uint64(len(lower) - 1)
	for _, key := range keys {
		digits := (key - low) >> (shift % 64)
		lower[digits&mask]++
		upper[digits>>(width%64)]++
	}
	scatter(spare, keys, lower, low, shift)
	scatter(keys, spare, upper, low, shift+width)
}

// scatter copies src to dst in the order of one digit of key-low, and keeps the order of ties.
// It uses up counts, which says how often each value of the digit occurs and has a power of two as its length.
func scatter(dst, src []uint64, counts []uint32, low uint64, shift uint) {
	var offset uint32
	for digit, n := range counts {
		counts[digit], offset = offset, offset+n
	}
	mask := uint64(len(counts) - 1)
	for _, key := range src {
		next := &counts[(key-low)>>(shift%64)&mask] // the remainder spares the shift a check
		dst[*next] = key
		*next++
	}
}

// extremes returns the least and the greatest key. With no keys, low is above high.
func extremes(keys []uint64) (low, high uint64) {
	low = math.MaxUint64
	for _, key := range keys {
		low, high = min(low, key), max(high, key)
	}
	return low, high
}
