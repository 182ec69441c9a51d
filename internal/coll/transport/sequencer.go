package transport

import "github.com/shmpi/shmpi/internal/simd"

// A Sequencer takes a Transport through one call after another. Algorithms do not see it.
//
//	Enter, AwaitSlot, and then BeginStep and EndStep round each step, until EndStep reports true
//	Enter, and then FinishDirect, if Post and Await have done the whole call at once
//
// Invariant: reclaimed <= the last finished call <= number <= reclaimed+slotCount+1.
type Sequencer struct{ Transport }

// Init makes s the end of members[rank], which takes over that member's table.
func (s *Sequencer) Init(arena *Arena, wire Wire, judge Judge, members []Address, rank int) {
	s.arena, s.wire, s.judge, s.rank = arena, wire, judge, rank
	s.init(members)
}

// Enter numbers the next call, and reports whether it can do without AwaitSlot.
func (s *Sequencer) Enter(h Header) (slotIsFree bool) {
	s.number++
	s.header = h
	return s.number-s.reclaimed <= slotCount && s.err == nil && !s.wrapping()
}

// AwaitSlot reports whether all who read the call's slot on its last use have finished with it.
func (s *Sequencer) AwaitSlot() bool {
	for s.number-s.reclaimed > slotCount {
		if !s.reclaimNext(awaitReaders) {
			return false
		}
	}
	if s.wrapping() {
		s.slot(Second).stamp.Store(stamp(s.number-slotCount, 0))
		s.Release(First, 0)
		s.Release(Second, 0)
	}
	s.writers[First].announced, s.writers[Second].announced = false, false
	s.posted[s.number%slotCount].intact = false
	s.moves++
	return true
}

// wrapping is true for one round of slots in a great many. Stamps keep 32 bits of the number. Every call stamps the
// first lane; these calls renew the other stamps, so that none lies unused until it would pass for a new one.
func (s *Sequencer) wrapping() bool { return s.number%(1<<31) < slotCount }

// BeginStep says whether the step is careful. Such a step also finds out whether what
// it waits for can still come and, if the rank's bell is armed, asks to be woken for it.
func (s *Sequencer) BeginStep(careful bool) { s.careful = careful }

// EndStep is told whether the algorithm has finished, and reports whether the call has, or has failed.
// The call lasts longer while a reader needs an exposed buffer, or a message has not left this rank.
func (s *Sequencer) EndStep(finished bool) (done bool) {
	if finished && s.err == nil && s.usesZeroCopy() {
		finished = s.endZeroCopy()
	}
	if s.err != nil {
		return true
	}
	if !s.writers[First].announced {
		s.announce()
	}
	if s.remote != nil {
		return s.endRemoteStep(finished)
	}
	if finished {
		s.finish()
	}
	return finished
}

func (t *Transport) finish() {
	t.table.finished.Store(t.number)
	t.arena.wakeWatchers()
}

// ReclaimAhead frees the next call's slot, if it is the last one. The caller is about to wait anyway.
func (s *Sequencer) ReclaimAhead() {
	if s.number-s.reclaimed == slotCount {
		s.reclaimNext(askReaders)
	}
}

// FinishDirect ends a call that has only posted its operand, and has seen those of all its sources.
func (s *Sequencer) FinishDirect(sources int) {
	// This wakes nobody. A member that waits for its slot back is in
	// a later call, and is woken when this one enters that call too.
	simd.StoreRelease(&s.table.finished, s.number)
	if sources == len(s.peers) && s.staged == 0 {
		s.reclaimed = s.number - 1 // everyone is in this call
	}
}

// HavePosted reports whether these members are known to have posted their operands in the current call.
func (s *Sequencer) HavePosted(members []int32) bool {
	for _, r := range members {
		if table := s.peers[r].table; table == nil || table.slot(First, s.number).stamp.Load() != stamp(s.number, 1) {
			return false
		}
	}
	return true
}

// Entered is the number of calls that this member has started.
func (s *Sequencer) Entered() uint64 { return s.number }

// Moves counts progress, so that a waiter can tell work from a standstill.
func (s *Sequencer) Moves() uint64 { return s.moves }

// UsesMessages reports whether some member is reached only through the Wire.
func (s *Sequencer) UsesMessages() bool { return s.remote != nil }
