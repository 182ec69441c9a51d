package coll

import (
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/simd"
)

// A hop's operand that is too long for its slot goes in the member's annex. That has as many bays as there are slots, which
// take turns. The next one's last use was at least slotCount calls ago, so it is free when the call's slot is.
// Taking a stage, and giving that back, would cost more than the transfer.
const baySize = 8 << 10

// longestClaim is about as many lines as a core can have on their way. A longer claim would hold up the caller.
const longestClaim = 2 << 10

// A bayName is what the slot holds in place of the operand.
type bayName struct {
	annex segment.Ref
	turn  uint64
}

func bay(annex []byte, turn uint64) []byte { return annex[turn%slotCount*baySize:][:baySize] }

// putInAnnex fails the team if there is no memory for one.
func (t *Team) putInAnnex(s *slot, operand []byte) {
	if t.annex.Mem == nil {
		var err error
		if t.annex, err = t.host.heap.Take(slotCount * baySize); err != nil {
			t.fail(sentinel.Undefined, err)
			return
		}
	}
	t.handover.Copy(bay(t.annex.Mem, t.bays), operand)
	name := segment.View[bayName](s.payload[:])
	name.annex, name.turn = t.annex.Ref, t.bays
	t.bays++
}

// claimNextBay expects another operand of n bytes.
func (t *Team) claimNextBay(n int) {
	if n <= longestClaim {
		simd.PrefetchWrite(&bay(t.annex.Mem, t.bays)[0], n)
	}
}

// bayOf returns the operand of a member whose stamp has been seen. If that cannot be mapped it fails the team, and returns junk.
func (t *Team) bayOf(r int) []byte {
	m := &t.members[r]
	name := segment.View[bayName](m.board.slot(first, t.number).payload[:])
	if m.annex == nil {
		var ok bool
		if m.annex, ok = t.resolve(r, name.annex, slotCount*baySize); !ok {
			return make([]byte, baySize)
		}
	}
	return bay(m.annex, name.turn)
}
