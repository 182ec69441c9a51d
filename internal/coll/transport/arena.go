package transport

import (
	"slices"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Limits are the thresholds that a transport needs. Package coll holds their values.
type Limits struct {
	Staging, LeastZeroCopy, Unreclaimed, SlotTables int
}

// An Arena is the shared memory from which all transports of one rank take their slot tables and staging buffers.
type Arena struct {
	segment *segment.Segment
	heap    *segment.Heap
	rank    int
	mailbox *segment.Mailbox
	limits  *Limits

	spare     []segment.Ref // tables, like new
	tables    int           // ever made
	closing   []*Transport  // closed here, but perhaps not yet by every member; oldest first
	closingAt int           // how many there must be for a look at all of them

	holders []*Transport // open ones that may have staging buffers
	staged  int          // bytes in all staging buffers
	sweepAt int

	scratch  []byte
	preamble [1]preamble
}

// NewArena returns the arena of a rank.
func NewArena(s *segment.Segment, rank int, limits *Limits) *Arena {
	return &Arena{segment: s, heap: segment.NewHeap(s, rank), rank: rank, mailbox: s.Mailbox(rank), limits: limits}
}

// A TableRef tells the other members where a member's slot table is. It has no pointers, so it travels as it is.
type TableRef struct {
	ref        segment.Ref
	generation uint64
}

// IsZero reports whether the member has no table.
func (r TableRef) IsZero() bool { return r.ref == 0 }

// WorldTable stands for the table in a rank's segment.Mailbox.
var WorldTable = TableRef{ref: 1}

// TakeTable sets a table aside for a new communicator. When none is left it returns the zero TableRef.
func (a *Arena) TakeTable() TableRef {
	if len(a.spare) == 0 {
		a.dissolveAll()
	}
	if len(a.spare) == 0 && a.tables < a.limits.SlotTables {
		if slab, err := a.heap.Fresh(segment.SlotTableSize); err == nil {
			for at := 0; at+segment.SlotTableSize <= len(slab.Mem) && a.tables < a.limits.SlotTables; at += segment.SlotTableSize {
				a.spare = append(a.spare, slab.Ref+segment.Ref(at))
				a.tables++
			}
		}
	}
	if len(a.spare) == 0 {
		return TableRef{}
	}
	taken := TableRef{ref: a.spare[len(a.spare)-1]}
	a.spare = a.spare[:len(a.spare)-1]
	taken.generation = a.ownTable(taken).generation.Load()
	return taken
}

// ReturnTable takes back a table that is like new, and that no member uses.
func (a *Arena) ReturnTable(r TableRef) {
	if !r.IsZero() {
		a.spare = append(a.spare, r.ref)
	}
}

// AbandonTable gives up for good a table that other members may be using, although this rank could not make the communicator.
func (a *Arena) AbandonTable(r TableRef, why error) {
	if !r.IsZero() {
		table := a.ownTable(r)
		table.why = newReason(sentinel.Undefined, why.Error())
		table.state.Store(uint32(failed))
		a.wakeWatchers()
	}
}

// Tidy takes back the memory of the transports that every member has closed. Most go in order; the others wait for a doubling.
func (a *Arena) Tidy() {
	for len(a.closing) > 0 && a.closing[0].dissolve() {
		a.closing[0], a.closing = nil, a.closing[1:]
	}
	if len(a.closing) > a.closingAt {
		a.dissolveAll()
	}
}

func (a *Arena) dissolveAll() {
	a.closing = slices.DeleteFunc(a.closing, (*Transport).dissolve)
	a.closingAt = 2 * len(a.closing)
}

// InUse takes back all that it can, and then counts the tables and the bytes of staging buffers that are out.
func (a *Arena) InUse() (tables, staged int) {
	a.dissolveAll()
	a.sweep()
	return a.tables - len(a.spare), a.staged
}

func (a *Arena) ownTable(r TableRef) *slotTable {
	table, _ := a.table(a.rank, r) // a rank's own zones are mapped
	return table
}

func (a *Arena) table(rank int, r TableRef) (*slotTable, error) {
	if r == WorldTable {
		return segment.View[slotTable](a.segment.Mailbox(rank).SlotTable[:]), nil
	}
	mem, err := a.segment.Resolve(rank, r.ref, segment.SlotTableSize)
	if err != nil {
		return nil, err
	}
	return segment.View[slotTable](mem), nil
}

// newStaging returns a buffer for t's items. A transport takes back its own buffers when it needs
// the next; those of idle ones are swept up whenever the total has doubled.
func (a *Arena) newStaging(t *Transport, n int) (segment.Block, error) {
	if a.staged > a.sweepAt {
		a.sweep()
	}
	block, err := a.heap.Take(n)
	if err != nil {
		return block, err
	}
	if t.holder == 0 {
		a.holders = append(a.holders, t)
		t.holder = len(a.holders)
	}
	t.staged += len(block.Mem)
	a.staged += len(block.Mem)
	return block, nil
}

func (a *Arena) sweep() {
	for i := len(a.holders) - 1; i >= 0; i-- {
		t := a.holders[i]
		if t.reclaim(askReaders); t.staged == 0 {
			a.dropHolder(t)
		}
	}
	a.sweepAt = max(2*a.staged, 4<<20)
}

func (a *Arena) dropHolder(t *Transport) {
	if t.holder == 0 {
		return
	}
	last := len(a.holders) - 1
	a.holders[t.holder-1], a.holders[last].holder = a.holders[last], t.holder
	a.holders, t.holder = slices.Delete(a.holders, last, last+1), 0
}

func (a *Arena) freeStaging(t *Transport, block *segment.Block) {
	t.staged -= len(block.Mem)
	a.staged -= len(block.Mem)
	a.heap.Give(*block)
	*block = segment.Block{}
}

func (a *Arena) temporary(n int) []byte {
	a.scratch = slices.Grow(a.scratch[:0], n)
	return a.scratch[:n]
}

// wakeWatchers follows every store to a table that a sleeping member may be waiting for.
func (a *Arena) wakeWatchers() {
	if a.mailbox.Watched() {
		a.segment.WakeWatchers(a.rank)
	}
}
