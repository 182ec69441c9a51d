package coll

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
)

// A buffer that lies in shared memory needs no stage: its owner lends it, and readers take their
// parts straight from it. The price is that the owner's call lasts until they have.

// lendable returns the Ref of buf if it is worth lending, and 0 otherwise.
func (t *Team) lendable(buf []byte) segment.Ref {
	if len(buf) < Limits.LeastLoan || t.mirrored != nil {
		return 0
	}
	return t.host.segment.Locate(t.host.rank, buf)
}

// openOn is open for items that are parts of home, which is lent if it can be.
func (t *Team) openOn(l lane, readers []int32, home []byte, size, items int) {
	ref := t.lendable(home)
	if ref == 0 {
		t.open(l, readers, size, items)
		return
	}
	o := t.resetOutlet(l, readers)
	o.whereabouts, o.depth, t.lending[l] = whereabouts{ref: ref, lent: true}, all, true
}

func (t *Team) borrow(from int, ref segment.Ref, n int) (data []byte, ok bool) {
	if m := &t.members[from]; m.lentIn != t.number {
		m.lentIn, t.lenders = t.number, append(t.lenders, from)
	}
	return t.resolve(from, ref, n)
}

// loansHeld fails the call unless all that this member has borrowed so far was still lent when it
// read it. A lender whose call fails has its buffer back at once.
func (t *Team) loansHeld() bool {
	simd.Fence() // keeps our reads before the loads below
	for _, r := range t.lenders {
		b := t.members[r].board
		if state(b.state.Load()) == working {
			continue
		}
		if s := b.standing(t.number); s.finished < t.number {
			t.judge(r, t.number, &s, t.wire.Gone(r))
			t.fail(r, fault.New(fault.Mismatch, "%s left the collective unfinished", t.Who(r)))
			return false
		}
	}
	return true
}

// forward publishes an item that is made of other members' data.
func (t *Team) forward(l lane, n int) {
	if len(t.lenders) == 0 || t.loansHeld() {
		t.publish(l, n)
	}
}

// A settlement ends a call in which this member has lent or borrowed.
type settlement struct{}

func (s settlement) start(t *Team) algorithm {
	t.took(first, all)
	t.took(second, all)
	t.loansHeld()
	t.lenders = t.lenders[:0]
	return s
}

func (settlement) step(t *Team) bool {
	for l := range lanes {
		// Not the number posted: a deal's reader goes on with a lent block after it has taken the label.
		if t.lending[l] && !t.allHaveTaken(l, all) {
			return false
		}
		t.lending[l] = false
	}
	return true
}

// place copies src to dst, unless it is there already.
func place(dst, src []byte) {
	if elem.Offset(dst, src) != 0 {
		simd.Copy(dst, src)
	}
}

// stow is place for room in a lane.
func (t *Team) stow(room, src []byte) {
	if elem.Offset(room, src) != 0 {
		t.handover.Copy(room, src)
	}
}
