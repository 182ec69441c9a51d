package segment

import "github.com/shmpi/shmpi/internal/simd"

// Every signal here is a pair of "store, then load the other side's word", as for shm.Bell.

// Knock tells m that peer has news for it.
func (m *Member) Knock(peer int) {
	if peer < MaxRanks {
		m.knocks.add(peer)
	} else {
		m.guestKnocks.add(peer - MaxRanks)
	}
	if !m.knocked.Load() {
		m.knocked.Store(true)
	}
	m.Bell.Ring()
}

// Knocked reports whether Answer has anything to do.
func (m *Member) Knocked() bool { return m.knocked.Load() }

// Answer calls visit for each peer that has knocked since the last time.
func (m *Member) Answer(visit func(peer int)) {
	// Cleared first: a knock that the drain misses sets it again.
	m.knocked.Store(false)
	m.knocks.drain(visit)
	m.guestKnocks.drain(func(guest int) { visit(MaxRanks + guest) })
}

// Watch asks m to ring peer's bell after its next store to a board. The peer rechecks the board before it sleeps.
func (m *Member) Watch(peer int) {
	m.watchers.add(peer)
	m.watched.Store(true)
}

// Watched reports whether WakeWatchers has anything to do.
func (m *Member) Watched() bool { return m.watched.Load() }

// WakeWatchers rings those who watch rank.
func (s *Segment) WakeWatchers(rank int) {
	m := s.Member(rank)
	m.watched.Store(false)
	m.watchers.drain(func(peer int) { s.Member(peer).Bell.Ring() })
}

// Follow asks for a knock on peer's door when m is gone. The peer checks Gone afterwards.
func (m *Member) Follow(peer int) { m.followers.add(peer) }

// Gone reports whether the rank has left or died. All that it published before is then visible.
func (m *Member) Gone() bool { return m.gone.Load() }

// MarkGone records that a rank has left or died, and tells those who follow it.
func (s *Segment) MarkGone(rank int) {
	m := s.Member(rank)
	m.gone.Store(true)
	// The set stays whole: if a rank dies in here, its launcher's call must reach everyone.
	for peer := range s.members {
		if m.followers.has(peer) {
			s.Member(peer).Knock(rank)
		}
	}
}

// MarkFinalized comes before MarkGone, for a rank that leaves by MPI_Finalize.
func (m *Member) MarkFinalized() { m.finalized.Store(true) }

// Finalized reports whether the rank has left, or is leaving, by MPI_Finalize.
func (m *Member) Finalized() bool { return m.finalized.Load() }

// Drop records that m has given up its link to peer, and touches the peer's buffers no more. A knock must follow.
func (m *Member) Drop(peer int) { m.dropped.add(peer) }

// HasDropped reports whether m has called Drop. All that it sent the peer before is then visible.
func (m *Member) HasDropped(peer int) bool { return m.dropped.has(peer) }

// Miss records that a call of m failed because peer was gone, unless an earlier one did.
func (m *Member) Miss(peer int) { m.missed.CompareAndSwap(0, int32(peer)+1) }

// Missed is the first peer that was gone when rank needed it.
func (s *Segment) Missed(rank int) (peer int, ok bool) {
	peer = int(s.Member(rank).missed.Load()) - 1
	return peer, peer >= 0
}

// ShowMoves publishes how far m had got when it went to sleep.
func (m *Member) ShowMoves(moves uint64) { m.moves.Store(uint32(moves)) }

// Sleeping reports whether m sleeps in a call. If it does so twice with the same moves, it has got nowhere in between.
func (m *Member) Sleeping() (moves uint32, asleep bool) { return m.moves.Load(), m.Bell.Armed() }

// An Activity says what a rank is doing. If it reads the same twice, no wait of the rank got anywhere in between.
type Activity struct {
	Moves   uint32 // its count of progress
	Visits  uint16 // the Place.CPU that it has moved to from its own, or 0
	Waiting bool   // in a call, and for longer than a spin
}

// ShowActivity publishes m's activity. It orders nothing.
func (m *Member) ShowActivity(a Activity) {
	word := uint64(a.Moves)<<32 | uint64(a.Visits)<<16
	if a.Waiting {
		word |= 1
	}
	simd.StoreRelease(&m.activity, word)
}

// Activity is what m showed last.
func (m *Member) Activity() Activity {
	word := m.activity.Load()
	return Activity{uint32(word >> 32), uint16(word >> 16), word&1 != 0}
}

// SetFull says whether m holds all the unmatched data that its budget allows.
func (m *Member) SetFull(full bool) { m.full.Store(full) }

// Full reports whether senders should keep their payloads until m asks for them.
func (m *Member) Full() bool { return m.full.Load() }

// SetRing publishes m's ring to peer.
func (m *Member) SetRing(peer int, ring Ref) { m.rings[peer].Store(uint64(ring)) }

// Ring is m's ring to peer, or 0 before its first use.
func (m *Member) Ring(peer int) Ref { return Ref(m.rings[peer].Load()) }
