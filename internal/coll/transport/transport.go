// Package transport moves the data of collective algorithms between the members of one communicator.
//
// Within a call, each member has two lanes. A lane is a stream of items that the member writes once, and that any
// number of readers take in order. Its state is in the writer's slot table, in shared memory. For a member that shares
// no memory with the reader, messages keep up a copy, and the algorithm cannot tell the difference.
//
// Nothing here locks or waits. A method that would have to wait reports false, and is called again in the next step.
// So does one that finds the call broken: it records why, and the [Sequencer] then ends the call.
package transport

import (
	"slices"

	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/simd"
)

// A Transport is all that an algorithm can do to other members. It is valid for the steps of the current call.
//
//	writer.go    Open, OpenOn, OpenCells; Send, or Reserve, Fill and Publish
//	reader.go    Peek, PeekCell, PeekLength; Release
//	direct.go    Post and Await, for a call that is one short item from each member
//	zerocopy.go  Expose and ReadExposed, for a buffer that readers can reach where it lies
type Transport struct {
	arena  *Arena
	wire   Wire
	judge  Judge
	rank   int
	peers  []peer  // by member, this one included
	remote []int32 // the members that only messages reach
	table  *slotTable
	shared bool // table is in shared memory

	// The current call.
	number  uint64
	header  Header
	careful bool // the step also asks whether what it waits for can still come
	writers [lanes]writer
	zeroCopy

	moves   uint64 // counts everything that got anywhere
	err     error  // final
	culprit int
	closed  bool

	history
	posted   [slotCount]posting
	overflow overflow
	handover simd.Handover
}

// An Address says where a member's slots are.
type Address struct {
	Local int // its rank in this segment, or -1 if it is in another
	Table TableRef
}

// A peer is what this member knows of another.
type peer struct {
	Address
	table     *slotTable   // nil until first read, and for good if remote is set
	remote    *remoteSlots // stands in for the table of a member that only messages reach
	finished  uint64       // a call that it is known to have finished
	overflow  []byte       // nil until first read
	exposedIn uint64       // the last call in which this member read its exposed buffer
}

// init uses slot tables within the segment if all of its members have one, and messages otherwise.
func (t *Transport) init(members []Address) {
	t.peers = make([]peer, len(members))
	t.shared = !slices.ContainsFunc(members, func(m Address) bool { return m.Local >= 0 && m.Table.IsZero() })
	for i, m := range members {
		t.peers[i].Address = m
		if i != t.rank && (m.Local < 0 || !t.shared) {
			t.peers[i].remote = new(remoteSlots)
			t.remote = append(t.remote, int32(i))
		}
	}
	me := &t.peers[t.rank]
	if t.shared {
		t.table = t.arena.ownTable(me.Table)
	} else {
		t.arena.ReturnTable(me.Table)
		t.table = new(slotTable)
	}
	me.table = t.table
}

// Rank is this member's number.
func (t *Transport) Rank() int { return t.rank }

// Size is the number of members.
func (t *Transport) Size() int { return len(t.peers) }

// Temporary returns n private bytes, which are valid until its next call or the end of the step.
func (t *Transport) Temporary(n int) []byte { return t.arena.temporary(n) }

func (t *Transport) slot(l Lane) *slot { return t.table.slot(l, t.number) }

// tableOf returns nil if member r's table cannot be mapped, and the call has then failed.
func (t *Transport) tableOf(r int) *slotTable {
	p := &t.peers[r]
	if p.table == nil {
		var err error
		if p.table, err = t.arena.table(p.Local, p.Table); err != nil {
			t.fail(sentinel.Undefined, err)
		}
	}
	return p.table
}
