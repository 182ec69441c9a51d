package engine

import "slices"

// passesPerSweep spaces the work that would slow a spin: parking quiet peers, and asking
// whether collectives can still finish.
const passesPerSweep = 1024

// progress advances all pending work once, without waiting. It may leave frames unread once awaited is done.
func (e *engine) progress(awaited *request) {
	e.advanceTransfers(awaited)
	e.passes++
	sweep := e.passes%passesPerSweep == 0
	if len(e.busy) > 0 {
		e.advanceCollectives(sweep)
	}
	if sweep {
		e.parkQuietPeers()
		e.tidy()
	}
}

// tidy gives back what was needed once, and is no longer.
func (e *engine) tidy() {
	e.retireFreed()
	e.closeIdleLinks()
	e.arena.Tidy()
	e.shelveRequests(requestsKept)
	e.dropShelved()
}

func (e *engine) advanceTransfers(awaited *request) {
	if e.mailbox.Notified() {
		e.mailbox.DrainNotifications(answerKnock)
	}
	for _, p := range e.polled {
		p.receive(awaited)
	}
	if len(e.backlogged) > 0 {
		e.flushBacklog()
	}
}

// shortcutsInARow bounds how long pending work waits while calls keep finishing at once.
const shortcutsInARow = 16

// shortcut comes before a call that may finish without any progress, and now and then makes some.
func (e *engine) shortcut() {
	if e.shortcuts--; e.shortcuts < 0 {
		e.catchUp()
	}
}

// shortcutOrUnlock is shortcut for a caller that has not deferred its Unlock. An operator's panic leaves the lock free.
func (e *engine) shortcutOrUnlock() {
	if e.shortcuts--; e.shortcuts < 0 {
		e.catchUpOrUnlock()
	}
}

func (e *engine) catchUpOrUnlock() {
	returned := false
	defer func() {
		if !returned {
			e.mu.Unlock()
		}
	}()
	e.catchUp()
	returned = true
}

//go:noinline
func (e *engine) catchUp() {
	if e.shortcuts = shortcutsInARow; e.phase == running && e.open > 0 {
		e.progress(nil)
	}
}

// glance is progress for a caller who will not look again soon, so nothing is put off.
func (e *engine) glance(awaited *request) {
	if e.progress(awaited); len(e.streaming) > 0 {
		e.pullStalled(clock(), pullPatience)
	}
	e.advanceCollectives(true)
}

func (e *engine) flushBacklog() {
	for _, p := range e.backlogged {
		p.backlogged = !p.flush()
	}
	e.backlogged = slices.DeleteFunc(e.backlogged, func(p *Peer) bool { return !p.backlogged })
}
