package coll

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A standing is what a member shows of itself to one who waits for it in some call.
type standing struct {
	finished  uint64
	state     state
	announced bool // header is its header for that call
	header    header
	why       reason // unless state is working or freed
}

func (b *board) standing(call uint64) (s standing) {
	slot := b.slot(first, call)
	if countIn(call, slot.stamp.Load()) >= 0 {
		s.header, s.announced = slot.header, true
	}
	if s.state = state(b.state.Load()); s.state != working {
		s.why = b.why
	}
	// Read last: unless the member had finished the call by now, nothing was overwriting the header.
	s.finished = b.finished.Load()
	return s
}

// await is called when member r has not yet done its part in a call. In a careful step it tries ready again,
// and fails the call if r never will be.
func (t *Team) await(r int, call uint64, ready func() bool) bool {
	if !t.careful || t.err != nil {
		return false
	}
	m := &t.members[r]
	var s standing
	gone := t.wire.Gone(r)
	if m.mirror != nil {
		s = t.askMirror(r, call)
	} else {
		if t.host.mailbox.Bell.Armed() {
			t.host.segment.Mailbox(m.Local).Watch(t.host.rank)
		}
		s = m.board.standing(call)
	}
	// All that r did before it showed this standing, or left, is visible by now.
	if ready() {
		return true
	}
	t.judge(r, call, &s, gone)
	return false
}

// judge fails the call if member r, which has not done its part, is past doing it.
func (t *Team) judge(r int, call uint64, s *standing, gone error) {
	switch {
	case s.announced && call == t.number && !t.agree(r, s.header):
	case s.finished >= call:
		t.disagree(r, "%s is in %v, and %s has gone past it", t.Who(t.rank), t.header, t.Who(r))
	case s.state == bereaved:
		t.fail(int(s.why.culprit), fault.New(fault.PeerGone, "%s", s.why.String()))
	case s.state == canceled && gone == nil:
		t.fail(sentinel.Undefined, fault.New(fault.Canceled, "%s", s.why.String()))
	case s.state == starved:
		t.fail(r, fault.New(fault.NoMemory, "on %s: %s", t.Who(r), s.why.String()))
	case s.state == failed:
		t.fail(r, fault.New(fault.Mismatch, "%s", s.why.String()))
	case gone != nil:
		t.fail(r, gone)
	case s.state == freed:
		t.fail(r, fault.New(fault.Mismatch, "%s freed the communicator without joining collective number %d", t.Who(r), call))
	}
}

func (t *Team) awaitItem(r int, s *slot, item int) bool {
	return t.await(r, t.number, func() bool { return countIn(t.number, s.stamp.Load()) > item })
}

func (t *Team) awaitFinish(r int, call uint64) bool {
	return t.await(r, call, func() bool { return t.hasFinished(r, call) })
}
