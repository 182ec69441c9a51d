package coll

import (
	"slices"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Host is what the teams of one rank share: its memory, and its supply of boards.
type Host struct {
	segment *segment.Segment
	heap    *segment.Heap
	rank    int
	mailbox *segment.Mailbox

	spare     []segment.Block // boards, like new
	boards    int             // ever made
	closing   []*Team         // freed here, but perhaps not yet by every member; oldest first
	closingAt int             // how many there must be for a look at all of them

	holders map[*Team]struct{} // open teams that may have stages out
	staged  int                // bytes in those stages
	sweepAt int

	scratch []byte
	sorted  [][]byte
	note    [1]note
}

// NewHost returns the host of a rank.
func NewHost(s *segment.Segment, rank int) *Host {
	return &Host{segment: s, heap: segment.NewHeap(s, rank), rank: rank, mailbox: s.Mailbox(rank), holders: map[*Team]struct{}{}}
}

// A Seat tells the other members where a member's board is. The zero Seat says that it has none.
type Seat struct {
	Board      segment.Ref
	Generation uint64
}

// WorldSeat stands for the board in a rank's segment.Member.
var WorldSeat = Seat{Board: 1}

// TakeSeat sets a board aside for a new team. When none is left it returns the zero Seat.
func (h *Host) TakeSeat() Seat {
	if len(h.spare) == 0 {
		h.dissolveAll()
	}
	if len(h.spare) == 0 && h.boards < Limits.Boards {
		if slab, err := h.heap.Fresh(segment.SlotTableSize); err == nil {
			for at := 0; at+segment.SlotTableSize <= len(slab.Mem) && h.boards < Limits.Boards; at += segment.SlotTableSize {
				h.spare = append(h.spare, segment.Block{Ref: slab.Ref + segment.Ref(at), Mem: slab.Mem[at:]})
				h.boards++
			}
		}
	}
	if len(h.spare) == 0 {
		return Seat{}
	}
	block := h.spare[len(h.spare)-1]
	h.spare = h.spare[:len(h.spare)-1]
	return Seat{block.Ref, segment.View[board](block.Mem).generation.Load()}
}

// Tidy takes back the boards and stages of the teams that every member has freed. Most go in order; the others wait for a doubling.
func (h *Host) Tidy() {
	for len(h.closing) > 0 && h.closing[0].dissolve() {
		h.closing[0], h.closing = nil, h.closing[1:]
	}
	if len(h.closing) > h.closingAt {
		h.dissolveAll()
	}
}

func (h *Host) dissolveAll() {
	h.closing = slices.DeleteFunc(h.closing, (*Team).dissolve)
	h.closingAt = 2 * len(h.closing)
}

// ReturnSeat takes back a board that is like new, and that no team uses.
func (h *Host) ReturnSeat(seat Seat) {
	if seat.Board == 0 {
		return
	}
	// The zone is this rank's own, so it is mapped.
	mem, _ := h.segment.Resolve(h.rank, seat.Board, segment.SlotTableSize)
	h.spare = append(h.spare, segment.Block{Ref: seat.Board, Mem: mem})
}

// AbandonSeat gives up for good a board that other members may be using, although this rank could not make its team.
func (h *Host) AbandonSeat(seat Seat, why error) {
	if seat.Board != 0 {
		b, _ := h.board(h.rank, seat)
		b.why = newReason(sentinel.Undefined, why.Error())
		b.state.Store(uint32(failed))
		h.changed()
	}
}

func (h *Host) board(rank int, seat Seat) (*board, error) {
	if seat == WorldSeat {
		return segment.View[board](h.segment.Mailbox(rank).SlotTable[:]), nil
	}
	mem, err := h.segment.Resolve(rank, seat.Board, segment.SlotTableSize)
	if err != nil {
		return nil, err
	}
	return segment.View[board](mem), nil
}

// stage returns memory for t's items. A team takes back its own stages when it needs the next;
// those of idle teams are swept up whenever the total has doubled.
func (h *Host) stage(t *Team, n int) (segment.Block, error) {
	if h.staged > h.sweepAt {
		for t := range h.holders {
			if t.reclaim(true); t.staged == 0 {
				h.dropHolder(t)
			}
		}
		h.sweepAt = max(2*h.staged, 4<<20)
	}
	block, err := h.heap.Take(n)
	if err != nil {
		return block, err
	}
	if !t.holder {
		t.holder, h.holders[t] = true, struct{}{}
	}
	t.staged += len(block.Mem)
	h.staged += len(block.Mem)
	return block, nil
}

func (h *Host) dropHolder(t *Team) {
	t.holder = false
	delete(h.holders, t)
}

func (h *Host) unstage(t *Team, block *segment.Block) {
	t.staged -= len(block.Mem)
	h.staged -= len(block.Mem)
	h.heap.Give(*block)
	*block = segment.Block{}
}

// temporary returns n private bytes, valid within one step.
func (h *Host) temporary(n int) []byte {
	h.scratch = slices.Grow(h.scratch[:0], n)
	return h.scratch[:n]
}

// changed follows every store that a sleeping member may be waiting for.
func (h *Host) changed() {
	if h.mailbox.Watched() {
		h.segment.WakeWatchers(h.rank)
	}
}
