package engine

import (
	"context"
	"slices"
)

var closed = make(chan struct{})

func init() { close(closed) }

// Done returns a channel that is closed once the request is not pending. Until then a goroutine waits for it, and so makes progress.
func (h Request) Done() <-chan struct{} {
	if h.r == nil {
		return closed
	}
	e := h.r.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if h.pending() {
		e.fullProgress(h.r) // a select with a default, in a loop, may never let that goroutine run
	}
	if !h.pending() {
		return closed
	}
	if i := slices.IndexFunc(h.r.waiters, func(w *waiter) bool { return w.done != nil }); i >= 0 {
		return h.r.waiters[i].done
	}
	w := e.newWaiter()
	w.watch(h)
	w.trail.mark()
	w.done = make(chan struct{})
	go func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.driver != nil && !w.ready { // nobody is in a hurry for it but the driver
			e.sleep(context.Background(), w)
		}
		e.block(context.Background(), w)
	}()
	return w.done
}
