package engine

import "time"

// A send has to arrive even while its sender computes, and the receiver cannot always pull it (pull.go): the send may still
// wait for room in its link, the sender may have to copy, pack or answer (singlecopy.go), the kernel may refuse, or the two may be
// on different hosts. So while a send is pending, a timer advances the transfers of a rank that is outside the library.
//
// Each turn takes the CPU from the program. So the timer is quick only for a send that is known to need it, or while it
// gets somewhere, and then backs off.
const leastBackstop, mostBackstop = 2 * time.Millisecond, 64 * time.Millisecond

type backstop struct {
	reset func(time.Duration) // nil until the timer is first needed
	delay time.Duration       // 0 while it is idle
}

// armBackstop follows a call that leaves the send r pending.
func (e *Engine) armBackstop(r *request) {
	delay := mostBackstop
	if !r.peer.outbox.empty() || r.header.ref != 0 || r.gapped.Exists() {
		delay = leastBackstop
	}
	if e.backstop.delay == 0 || delay < e.backstop.delay {
		e.setBackstop(delay)
	}
}

func (e *Engine) setBackstop(delay time.Duration) {
	if e.backstop.delay = delay; e.backstop.reset != nil {
		e.backstop.reset(delay)
		return
	}
	e.backstop.reset = e.system.AfterFunc(delay, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.onBackstop()
	})
}

// onBackstop leaves collectives alone, whose operators must run in the program's own goroutines.
func (e *Engine) onBackstop() {
	delay, moves := min(max(2*e.backstop.delay, leastBackstop), mostBackstop), e.moves
	if e.backstop.delay = 0; e.phase != running {
		return
	}
	if e.advanceTransfers(nil); e.moves != moves {
		e.wakeDriver()
		delay = leastBackstop
	}
	for r := range e.pendingCalls() {
		if r.role == sending {
			e.setBackstop(delay)
			return
		}
	}
}
