package transport

import (
	"errors"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// Failed reports whether the current call has failed. All later ones then fail too.
func (t *Transport) Failed() bool { return t.err != nil }

// Err is the failure, and the member to blame or sentinel.Undefined.
func (s *Sequencer) Err() (culprit int, err error) { return s.culprit, s.err }

// Fail ends the current call and all later ones, here and on the members that wait for this one.
func (s *Sequencer) Fail(culprit int, err error) { s.fail(culprit, err) }

func (t *Transport) fail(culprit int, err error) {
	if t.err != nil || t.closed { // the table may be another communicator's by now
		return
	}
	t.err, t.culprit = err, culprit
	t.table.why = newReason(culprit, err.Error())
	t.showState(stateAfter(err))
}

func stateAfter(err error) state {
	switch {
	case errors.Is(err, fault.PeerGone):
		return peerGone
	case errors.Is(err, fault.Canceled):
		return canceled
	case errors.Is(err, fault.NoMemory):
		return outOfMemory
	default:
		return failed
	}
}

func (t *Transport) showState(s state) {
	t.table.state.Store(uint32(s))
	t.arena.wakeWatchers()
	t.answerQueries()
}

// Close gives up this member's part. No call is under way. The arena takes the memory back once no member can read it.
func (s *Sequencer) Close() {
	if s.err == nil {
		s.showState(freed)
	}
	s.closed = true
	s.dropAllItems()
	s.arena.dropHolder(&s.Transport)
	if !s.shared {
		s.freeBuffers()
	} else if counter := s.tableOf(s.firstLocal()); counter != nil {
		counter.closed.Add(1)
		s.arena.closing = append(s.arena.closing, &s.Transport)
		s.arena.Tidy()
	}
}

// firstLocal is the member whose table counts those of this segment that have closed.
func (t *Transport) firstLocal() int {
	return slices.IndexFunc(t.peers, func(p peer) bool { return p.remote == nil })
}

// dissolve returns the table and the buffers of a closed transport, if every member that could read them has closed too.
func (t *Transport) dissolve() bool {
	counter := &t.peers[t.firstLocal()]
	// In this order, the reverse of slotTable.wipe.
	if int(counter.table.closed.Load()) != len(t.peers)-len(t.remote) &&
		counter.table.generation.Load() == counter.Table.generation {
		return false
	}
	t.freeBuffers()
	t.table.wipe()
	t.arena.ReturnTable(t.peers[t.rank].Table)
	return true
}

func (t *Transport) freeBuffers() {
	if t.overflow.Mem != nil {
		t.arena.heap.Give(t.overflow.Block)
		t.overflow = overflow{}
	}
	for i := 0; t.staged > 0; i++ {
		if staging := &t.uses[i/int(lanes)].staging[i%int(lanes)]; staging.Mem != nil {
			t.arena.freeStaging(t, staging)
		}
	}
}
