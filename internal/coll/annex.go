package coll

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
)

// A hop's operand that is too long for its slot goes in the member's annex, which has a bay for each slot and is free
// when that is. Taking a stage for it, and giving that back, would cost more than the transfer.
const baySize = 8 << 10

func bay(annex []byte, call uint64) []byte { return annex[call%slotCount*baySize:][:baySize] }

// putInAnnex fails the team if there is no memory for one.
func (t *Team) putInAnnex(s *slot, operand []byte) {
	if t.annex.Mem == nil {
		var err error
		if t.annex, err = t.host.heap.Take(slotCount * baySize); err != nil {
			t.fail(fault.Undefined, err)
			return
		}
	}
	t.handover.Copy(bay(t.annex.Mem, t.number), operand)
	*segment.View[segment.Ref](s.payload[:]) = t.annex.Ref
}

// bayOf returns the operand of a member whose stamp has been seen. If that cannot be mapped it fails the team, and returns junk.
func (t *Team) bayOf(r int) []byte {
	m := &t.members[r]
	if m.annex == nil {
		var ok bool
		if m.annex, ok = t.resolve(r, *segment.View[segment.Ref](m.board.slot(first, t.number).payload[:]), slotCount*baySize); !ok {
			return make([]byte, baySize)
		}
	}
	return bay(m.annex, t.number)
}
