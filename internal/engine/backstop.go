package engine

import "time"

// Some sends cannot be pulled: those that still wait for room in their link, and those that the sender copies or
// must answer itself (direct.go). While one is pending, a timer advances the transfers of a rank that is outside the library.
// It backs off, since each turn takes the CPU from the program.
const leastBackstop, mostBackstop = 2 * time.Millisecond, 64 * time.Millisecond

type backstop struct {
	timer *time.Timer
	delay time.Duration // 0 while the timer is idle
}

// needsSender reports whether a pending send can arrive only with further work at this end.
func (r *request) needsSender() bool {
	p := r.peer
	return p.outbox.first != nil || r.terms.ref != 0 || p.segment != nil && r.length >= leastDirect && p.member.Allocates()
}

// arm follows a call that leaves the send r pending.
func (b *backstop) arm(r *request) {
	if b.delay != 0 || !r.needsSender() {
		return
	}
	if b.delay = leastBackstop; b.timer == nil {
		b.timer = time.AfterFunc(b.delay, b.fire)
	} else {
		b.timer.Reset(b.delay)
	}
}

// fire leaves collectives alone, whose operators must run in the program's own goroutines.
func (b *backstop) fire() {
	e.mu.Lock()
	defer e.mu.Unlock()
	delay, moves := b.delay, e.moves
	if b.delay = 0; e.phase != running {
		return
	}
	if e.advanceTransfers(nil); e.moves != moves {
		e.nudgeSleeper()
		delay = leastBackstop / 2
	}
	for r := range e.pendingRequests() {
		if r.role == sending && r.needsSender() {
			b.delay = min(2*delay, mostBackstop)
			b.timer.Reset(b.delay)
			return
		}
	}
}
