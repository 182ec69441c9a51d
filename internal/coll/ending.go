package coll

import (
	"errors"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Err is the failure that has ended the team's collectives, and the member to blame or sentinel.Undefined.
func (t *Team) Err() (culprit int, err error) { return t.culprit, t.err }

// FailForPanic tells the other members that this one's call will not go on.
func (t *Team) FailForPanic() {
	t.fail(t.rank, fault.New(fault.Mismatch, "an operator panicked on %s", t.Who(t.rank)))
}

// Cancel fails the current call and all later ones, here and on the members that wait for this one.
func (t *Team) Cancel(err error) { t.fail(sentinel.Undefined, err) }

// Leave fails the call under way, because this rank is leaving the job.
func (t *Team) Leave() {
	t.fail(t.rank, fault.New(fault.PeerGone, "%s has left the job", t.Who(t.rank)))
}

func (t *Team) fail(culprit int, err error) {
	if t.err != nil || t.closed { // the board may be another team's by now
		return
	}
	t.err, t.culprit = err, culprit
	t.board.why = newReason(culprit, err.Error())
	switch {
	case errors.Is(err, fault.PeerGone):
		t.stop(bereaved)
	case errors.Is(err, fault.Canceled):
		t.stop(canceled)
	case errors.Is(err, fault.NoMemory):
		t.stop(starved)
	default:
		t.stop(failed)
	}
}

func (t *Team) stop(s state) {
	t.board.state.Store(uint32(s))
	t.host.changed()
	t.answerMirrors()
}

// Close gives up this rank's part in the team, which has no call under way.
func (t *Team) Close() {
	if t.err == nil {
		t.stop(freed)
	}
	t.closed = true
	t.host.dropHolder(t)
	if !t.seated {
		t.unstageAll()
	} else if b := t.boardOf(t.firstSeated()); b != nil {
		b.closed.Add(1)
		t.host.closing = append(t.host.closing, t)
		t.host.Tidy()
	}
}

func (t *Team) firstSeated() int {
	return slices.IndexFunc(t.members, func(m member) bool { return m.mirror == nil })
}

// dissolve returns the board and the stages of a closed team, if every member that could read them has closed too.
func (t *Team) dissolve() bool {
	counter := &t.members[t.firstSeated()]
	// In this order, the reverse of board.wipe.
	if int(counter.board.closed.Load()) != len(t.members)-len(t.mirrored) &&
		counter.board.generation.Load() == counter.Seat.Generation {
		return false
	}
	t.unstageAll()
	t.board.wipe()
	t.host.ReturnSeat(t.members[t.rank].Seat)
	return true
}

func (t *Team) unstageAll() {
	if t.annex.Mem != nil {
		t.host.heap.Give(t.annex)
		t.annex = segment.Block{}
	}
	for i := 0; t.staged > 0; i++ {
		if stage := &t.uses[i/int(lanes)].stages[i%int(lanes)]; stage.Mem != nil {
			t.host.unstage(t, stage)
		}
	}
}
