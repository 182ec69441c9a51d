// Package ring passes records from one producer to one consumer through any []byte, without locks.
// The two may be goroutines, or processes that map the same memory.
//
// # Layout
//
//	| released | line 0 | line 1 | ... | line n-1 | spill |
//
// A record starts on a 64-byte line with an 8-byte stamp, and its bytes follow:
//
//	| number of the line (32 bits) | length (32 bits) | bytes ...
//
// Lines are numbered from 1 and on through every lap, so a stamp from an earlier lap is never taken for a
// new one. A record that passes line n-1 runs on into the spill area, and the lines at the start that it
// would have covered are skipped: every record is contiguous.
//
// # Ordering
//
// The store of the stamp publishes a record, so a short one reaches the consumer in a single cache line. The
// store of released hands lines back. Both, and the loads that pair with them, are sequentially consistent
// atomics, which order the plain accesses around them on arm64 as on amd64. [Producer.CommitRelease] is the one
// exception.
package ring

import (
	"fmt"
	"math/bits"
	"sync/atomic"
)

const (
	lineSize  = 64
	stampSize = 8
	// Some processors fetch lines in pairs.
	falseSharingRange = 2 * lineSize

	minCapacity = 4 * lineSize
	maxCapacity = 1 << 30
)

// Size is the number of bytes that a ring of this capacity occupies. The capacity is a power of two
// from 256 B to 1 GiB, and a record may be as long as a quarter of it.
func Size(capacity int) int { return falseSharingRange + capacity + capacity/4 }

// view is what both ends know of the memory.
//
// Invariant: released <= the consumer's position <= the producer's position <= released+capacity.
type view struct {
	released *atomic.Uint64 // bytes ever handed back; only the consumer stores
	lines    []byte         // with the spill area; only the producer stores
	capacity uint64
	position uint64 // bytes that this end has ever passed
}

func newView(mem []byte) (view, error) {
	if len(mem) < Size(minCapacity) {
		return view{}, fmt.Errorf("ring: %d bytes are too few: the least is %d", len(mem), Size(minCapacity))
	}
	if !aligned(mem) {
		return view{}, fmt.Errorf("ring: the memory does not start on a multiple of %d bytes", stampSize)
	}
	capacity := min(1<<(bits.Len(uint(len(mem)))-1), maxCapacity)
	for Size(capacity) > len(mem) {
		capacity /= 2
	}
	return view{released: word(mem, 0), lines: mem[falseSharingRange:Size(capacity)], capacity: uint64(capacity)}, nil
}

func (v *view) offset(position uint64) uint64 { return position & (v.capacity - 1) }

func lineNumber(position uint64) uint32 { return uint32(position/lineSize) + 1 }

// footprint is the room that a record of n bytes takes.
func footprint(n uint64) uint64 { return (stampSize + n + lineSize - 1) &^ (lineSize - 1) }
