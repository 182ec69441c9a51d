package segment

import "github.com/shmpi/shmpi/internal/simd"

// Every signal here is a pair of "store, then load the other side's word", as for shm.Bell.

// Notify tells m that peer has news for it.
func (m *Mailbox) Notify(peer int) {
	if peer < MaxRanks {
		m.notifiers.add(peer)
	} else {
		m.remoteNotifiers.add(peer - MaxRanks)
	}
	if !m.notified.Load() {
		m.notified.Store(true)
	}
	m.Bell.Ring()
}

// Notified reports whether DrainNotifications has anything to do.
func (m *Mailbox) Notified() bool { return m.notified.Load() }

// DrainNotifications calls visit for each peer that has notified m since the last time.
func (m *Mailbox) DrainNotifications(visit func(peer int)) {
	// Cleared first: a notification that the drain misses sets it again.
	m.notified.Store(false)
	m.notifiers.drain(visit)
	m.remoteNotifiers.drain(func(id int) { visit(MaxRanks + id) })
}

// Watch asks m to ring peer's bell after its next store to a slot table, or to a mutex that has
// sleepers. The peer rechecks the table or the mutex before it sleeps.
func (m *Mailbox) Watch(peer int) {
	m.watchers.add(peer)
	m.watched.Store(true)
}

// Watched reports whether WakeWatchers has anything to do.
func (m *Mailbox) Watched() bool { return m.watched.Load() }

// WakeWatchers rings those who watch rank.
func (s *Segment) WakeWatchers(rank int) {
	m := s.Mailbox(rank)
	m.watched.Store(false)
	m.watchers.drain(func(peer int) { s.Mailbox(peer).Bell.Ring() })
}

// Follow asks that peer be notified when m is gone. The peer checks Gone afterwards.
func (m *Mailbox) Follow(peer int) { m.followers.add(peer) }

// Gone reports whether the rank has left or died. All that it published before is then visible.
func (m *Mailbox) Gone() bool { return m.gone.Load() }

// MarkGone records that a rank has left or died, and tells those who follow it.
func (s *Segment) MarkGone(rank int) {
	m := s.Mailbox(rank)
	m.gone.Store(true)
	// The set stays whole: if a rank dies in here, its launcher's call must reach everyone.
	for peer := range s.mailboxes {
		if m.followers.has(peer) {
			s.Mailbox(peer).Notify(rank)
		}
	}
}

// MarkFinalized comes before MarkGone, for a rank that leaves by MPI_Finalize.
func (m *Mailbox) MarkFinalized() { m.finalized.Store(true) }

// Finalized reports whether the rank has left, or is leaving, by MPI_Finalize.
func (m *Mailbox) Finalized() bool { return m.finalized.Load() }

// Drop records that m has given up its link to peer, and touches the peer's buffers no more. The caller then notifies the peer.
func (m *Mailbox) Drop(peer int) { m.dropped.add(peer) }

// HasDropped reports whether m has called Drop. All that it sent the peer before is then visible.
func (m *Mailbox) HasDropped(peer int) bool { return m.dropped.has(peer) }

// Miss records that a call of m failed because peer was gone, unless an earlier one did.
func (m *Mailbox) Miss(peer int) { m.missed.CompareAndSwap(0, int32(peer)+1) }

// Missed is the first peer that was gone when rank needed it.
func (s *Segment) Missed(rank int) (peer int, ok bool) {
	peer = int(s.Mailbox(rank).missed.Load()) - 1
	return peer, peer >= 0
}

// ShowMoves publishes how far m had got when it went to sleep.
func (m *Mailbox) ShowMoves(moves uint64) { m.moves.Store(uint32(moves)) }

// Sleeping reports whether m sleeps in a call. If it does so twice with the same moves, it has got nowhere in between.
func (m *Mailbox) Sleeping() (moves uint32, asleep bool) { return m.moves.Load(), m.Bell.Armed() }

// An Activity says what a rank is doing. If it reads the same twice, no wait of the rank got anywhere in between.
type Activity struct {
	Moves   uint32 // its count of progress
	Visits  uint16 // the Place.CPU that it has moved to from its own, or 0
	Waiting bool   // in a call, and for longer than a spin
}

// ShowActivity publishes m's activity. It orders nothing.
func (m *Mailbox) ShowActivity(a Activity) {
	word := uint64(a.Moves)<<32 | uint64(a.Visits)<<16
	if a.Waiting {
		word |= 1
	}
	simd.StoreRelease(&m.activity, word)
}

// Activity is what m showed last.
func (m *Mailbox) Activity() Activity {
	word := m.activity.Load()
	return Activity{uint32(word >> 32), uint16(word >> 16), word&1 != 0}
}

// SetFull says whether m holds all the unmatched data that its budget allows.
func (m *Mailbox) SetFull(full bool) { m.full.Store(full) }

// Full reports whether senders should keep their payloads until m asks for them.
func (m *Mailbox) Full() bool { return m.full.Load() }

// SetRing publishes m's ring to peer.
func (m *Mailbox) SetRing(peer int, ring Ref) { m.rings[peer].Store(uint64(ring)) }

// Ring is m's ring to peer, or 0 before its first use.
func (m *Mailbox) Ring(peer int) Ref { return Ref(m.rings[peer].Load()) }
