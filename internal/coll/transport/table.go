package transport

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/segment"
)

// A Lane is one stream of items from a member to some of the others, within one call.
type Lane int

const (
	First  Lane = iota // operands, or whatever a call with a single phase moves
	Second             // results
	lanes
)

const (
	// LineSize is the size of a cache line, to which items are aligned.
	LineSize = 64
	// InlineSize is the longest item that travels in the slot's own line.
	InlineSize = 32
	// slotCount is how many calls a member may run ahead of those who read from it.
	slotCount = 16
)

// A slotTable is one member's shared state in one communicator. Only that member stores, except to closed.
//
//	| why | finished, released, state | generation, closed | 16 slots of lane 1 | 16 slots of lane 2 |
//
// Calls are numbered from 1, and calls n and n+16 use the same slot of each lane.
type slotTable struct {
	// Go checks a pointer for nil by loading from it, so every reader keeps the first line, which must not change.
	why reason

	finished atomic.Uint64        // the last call that the member has finished, and so reads nothing more for
	released [lanes]atomic.Uint64 // a stamp: how many items it is done with, from every writer of that lane
	state    atomic.Uint32        // stored after why
	_        [segment.FalseSharingRange - 28]byte

	generation atomic.Uint64 // how often the table was reused
	closed     atomic.Int64  // in the table of the first member: how many members have freed the communicator
	_          [segment.FalseSharingRange - 16]byte

	slots [lanes][slotCount]slot
}

// A slot is one cache line, so a reader gets a short payload, and sees a mismatch, in one transfer.
type slot struct {
	stamp  atomic.Uint64 // publishes the rest
	header Header
	stride uint32 // from one item to the next
	depth  uint32 // item i is at place i%depth; 0 if the only item is in payload
	// The item itself, or a descriptor.
	payload [InlineSize]byte
}

// A descriptor leads to items in the writer's heap.
type descriptor struct {
	ref     segment.Ref // of place 0 in the staging buffer, or of the exposed buffer
	cell    uint32      // the size of the cells, if the items are cut into some
	exposed bool
}

// slotOrder has the slot of each call, in hexadecimal digits from the right. Successive calls never have neighbouring slots, and no step is
// made twice in a row. Otherwise a reader's prefetcher would take the next slot from its writer, which costs both a cache miss.
const slotOrder uint64 = 0x9e3b60d52f8c41a7

func (b *slotTable) slot(l Lane, call uint64) *slot {
	return &b.slots[l][slotOrder>>(call%slotCount*4)%slotCount]
}

// stamp joins a call's number and a count of items. See Sequencer.wrapping for the wrap-around.
func stamp(call uint64, items int) uint64 { return call<<32 | uint64(uint32(items)) }

// countIn is the number of items that a stamp vouches for in the given call, or -1 if it is another call's.
func countIn(call, stamp uint64) int {
	if uint32(stamp>>32) != uint32(call) {
		return -1
	}
	return int(uint32(stamp))
}

// A state says whether a member will go on making calls and, if not, the class of its error.
type state uint32

const (
	working state = iota
	failed
	peerGone
	outOfMemory
	canceled
	freed
)

// A reason is the first cause of a failure, which each member that fails in turn passes on.
type reason struct {
	culprit int32
	length  int32
	text    [248]byte
}

func newReason(culprit int, text string) (r reason) {
	r.culprit, r.length = int32(culprit), int32(copy(r.text[:], text))
	return r
}

func (r *reason) String() string { return string(r.text[:min(uint32(r.length), uint32(len(r.text)))]) }

// wipe makes the table of a communicator that every member has freed like new.
func (b *slotTable) wipe() {
	// First, so that a member who still watches closed does not mistake the reset for the old count.
	b.generation.Add(1)
	used := min(b.finished.Load()+2, slotCount)
	for l := range lanes {
		b.released[l].Store(0)
		for i := range used {
			b.slot(l, i).stamp.Store(0)
		}
	}
	b.finished.Store(0)
	b.state.Store(uint32(working))
	b.closed.Store(0)
}
