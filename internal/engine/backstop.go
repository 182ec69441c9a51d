package engine

import "time"

// A receiver cannot always pull a message (pull.go): the send may still wait for room in its link, the sender may have to
// copy or answer (direct.go), the kernel may refuse, or the two may be on different hosts. So while a send is pending, a timer
// advances the transfers of a rank that is outside the library.
//
// Each turn takes the CPU from the program. So the timer is quick only for a send that is known to need it, or while it
// gets somewhere, and then backs off.
const leastBackstop, mostBackstop = 2 * time.Millisecond, 64 * time.Millisecond

type backstop struct {
	reset func(time.Duration) // nil until first needed
	delay time.Duration       // 0 while the timer is idle
}

// arm follows a call that leaves the send r pending.
func (b *backstop) arm(r *request) {
	delay := mostBackstop
	if r.peer.outbox.first != nil || r.header.ref != 0 {
		delay = leastBackstop
	}
	if b.delay == 0 || delay < b.delay {
		b.set(r.engine, delay)
	}
}

func (b *backstop) set(e *Engine, delay time.Duration) {
	if b.delay = delay; b.reset == nil {
		b.reset = e.system.AfterFunc(delay, func() { b.fire(e) })
	} else {
		b.reset(delay)
	}
}

// fire leaves collectives alone, whose operators must run in the program's own goroutines.
func (b *backstop) fire(e *Engine) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delay, moves := min(max(2*b.delay, leastBackstop), mostBackstop), e.moves
	if b.delay = 0; e.phase != running {
		return
	}
	if e.advanceTransfers(nil); e.moves != moves {
		e.wakeDriver()
		delay = leastBackstop
	}
	for r := range e.pendingRequests() {
		if r.role == sending {
			b.set(e, delay)
			return
		}
	}
}
