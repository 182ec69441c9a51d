package transport

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A report is what a member shows of itself to one who waits for it in some call.
type report struct {
	finished  uint64
	state     state
	announced bool // header is its header for that call
	header    Header
	why       reason // unless state is working or freed
}

func (b *slotTable) report(call uint64) (r report) {
	slot := b.slot(First, call)
	if countIn(call, slot.stamp.Load()) >= 0 {
		r.header, r.announced = slot.header, true
	}
	if r.state = state(b.state.Load()); r.state != working {
		r.why = b.why
	}
	// Read last: unless the member had finished the call by now, nothing was overwriting the header.
	r.finished = b.finished.Load()
	return r
}

// await is called when member r has not yet done its part in a call. In a careful step it tries ready again,
// and fails the call if r never will be.
func (t *Transport) await(r int, call uint64, ready func() bool) bool {
	if !t.careful || t.err != nil {
		return false
	}
	p := &t.peers[r]
	var shown report
	gone := t.wire.Gone(r)
	if p.remote != nil {
		shown = t.query(r, call)
	} else {
		if t.arena.mailbox.Bell.Armed() {
			t.arena.segment.Mailbox(p.Local).Watch(t.arena.rank)
		}
		shown = p.table.report(call)
	}
	// All that r did before it showed this report, or left, is visible by now.
	if ready() {
		return true
	}
	t.failIfPast(r, call, &shown, gone)
	return false
}

// failIfPast fails the call if member r, which has not done its part, is past doing it.
func (t *Transport) failIfPast(r int, call uint64, shown *report, gone error) {
	who := t.judge.Who
	switch {
	case shown.announced && call == t.number && !t.agree(r, shown.header):
	case shown.finished >= call:
		t.Disagree(r, fmt.Sprintf("%s is in %s, and %s has gone past it", who(t.rank), t.judge.Describe(t.header), who(r)))
	case shown.state == peerGone:
		t.fail(int(shown.why.culprit), fault.New(fault.PeerGone, "%s", shown.why.String()))
	case shown.state == canceled && gone == nil:
		t.fail(sentinel.Undefined, fault.New(fault.Canceled, "%s", shown.why.String()))
	case shown.state == outOfMemory:
		t.fail(r, fault.New(fault.NoMemory, "on %s: %s", who(r), shown.why.String()))
	case shown.state == failed:
		t.fail(r, fault.New(fault.Mismatch, "%s", shown.why.String()))
	case gone != nil:
		t.fail(r, gone)
	case shown.state == freed:
		t.fail(r, fault.New(fault.Mismatch, "%s freed the communicator without joining collective number %d", who(r), call))
	}
}

func (t *Transport) awaitItem(r int, s *slot, item int) bool {
	return t.await(r, t.number, func() bool { return countIn(t.number, s.stamp.Load()) > item })
}

func (t *Transport) awaitFinish(r int, call uint64) bool {
	return t.await(r, call, func() bool { return t.hasFinished(r, call) })
}
