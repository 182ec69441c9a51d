package engine

// There is no progress thread. Pending work advances while some goroutine is inside a call, whichever call that is.

// progress advances all pending work once, without waiting. It may leave frames unread once awaited is done.
func (e *Engine) progress(awaited *request) {
	e.mu.assertHeld()
	e.advanceTransfers(awaited)
	e.untilSweep--
	sweep := e.untilSweep <= 0
	if len(e.collecting) > 0 {
		e.advanceCollectives(sweep)
	}
	if len(e.locking) > 0 {
		e.advanceMutexes()
	}
	if sweep {
		e.untilSweep = e.limits.PassesPerSweep
		e.stopPollingQuietPeers()
		e.tidy()
	}
}

// fullProgress is progress for a caller who will not look again soon, so nothing is put off.
func (e *Engine) fullProgress(awaited *request) {
	if e.progress(awaited); len(e.pullable) > 0 {
		e.pullStalled(e.system.Now(), pullPatience)
	}
	e.advanceCollectives(true)
}

func (e *Engine) advanceTransfers(awaited *request) {
	if e.mailbox.Notified() {
		e.mailbox.DrainNotifications(e.handleNotification)
	}
	for _, p := range e.polled {
		p.receive(awaited)
	}
	if len(e.backlogged) > 0 {
		e.flushBacklog()
	}
}

// tidy gives back what was needed once, and is no longer.
func (e *Engine) tidy() {
	if e.phase != running {
		return
	}
	e.retireFreed()
	e.closeIdleLinks()
	e.arena.Tidy()
	e.shelveRequests(requestsKept)
	e.dropShelved()
}

// shortcutsInARow bounds how long pending work waits while calls keep finishing at once.
const shortcutsInARow = 16

// progressNowAndThen comes before a call that may finish without any progress.
func (e *Engine) progressNowAndThen() {
	if e.shortcuts--; e.shortcuts < 0 {
		e.catchUp()
	}
}

// progressNowAndThenOrUnlock is the same for a caller that has not deferred its Unlock. An operator's panic leaves the lock free.
func (e *Engine) progressNowAndThenOrUnlock() {
	if e.shortcuts--; e.shortcuts < 0 {
		e.catchUpOrUnlock()
	}
}

func (e *Engine) catchUpOrUnlock() {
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
func (e *Engine) catchUp() {
	if e.shortcuts = shortcutsInARow; e.phase == running && e.inUse > 0 {
		e.progress(nil)
	}
}
