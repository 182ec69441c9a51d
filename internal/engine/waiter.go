package engine

import (
	"context"
	"slices"

	"github.com/shmpi/shmpi/internal/simd"
)

// There is one way to wait, in three stages:
//
//  1. spin, holding the lock, for about as long as an answer from another core takes, or on a shared CPU for two turns;
//  2. poll, and in between let other goroutines run, and other processes too if they want this CPU (yield.go);
//  3. sleep. One goroutine, the driver, sleeps on the rank's bell and works for all when it rings.
//     The others sleep on channels, so that they tie up no threads.

// waiting is the engine's knowledge of who waits.
type waiting struct {
	waiters      int  // past the first stage
	emptyPolls   uint // of Test and Iprobe
	externals    int  // calls of ProgressWhile
	driver       *waiter
	asleep       bool // the driver is, on the bell
	parked       waiterList
	spareWaiters []*waiter
	cpu          cpuSharing
	migration    migration
}

// A waiter is a goroutine that waits until one of its requests is done.
type waiter struct {
	requests   []Request
	ready      bool
	wake       chan struct{}
	prev, next *waiter // while parked
	trail      *trail
	done       chan struct{} // closed when it becomes ready, if it waits on behalf of Request.Done
}

// waiterList is a circular list of parked waiters through its own sentinel.
type waiterList struct{ waiter }

func (l *waiterList) add(w *waiter) {
	if l.next == nil {
		l.prev, l.next = &l.waiter, &l.waiter
	}
	w.prev, w.next = l.prev, &l.waiter
	w.prev.next, l.prev = w, w
}

// unpark wakes w if it is parked.
func (w *waiter) unpark() {
	if w.next != nil {
		w.prev.next, w.next.prev = w.next, w.prev
		w.prev, w.next = nil, nil
		w.wake <- struct{}{}
	}
}

func (e *Engine) othersWait() bool { return e.waiters > 0 }

// spin is the first stage, and reports whether r is done. It goes on while a long message keeps moving.
func (e *Engine) spin(r *request) bool {
	moved, turns := r.moved, 0
	for spins := e.cpu.spins(); r.state != done; spins-- {
		if e.progress(r); r.state == done {
			break
		}
		if r.moved != moved && !e.othersWait() {
			moved, spins = r.moved, e.cpu.spins()
		}
		switch {
		case spins > 0:
			simd.Pause()
		case turns < quickTurns && e.mayPassTurn():
			turns++
			e.noteWait(r) // may find the rank a CPU of its own
			if spins = e.cpu.spins(); spins == 0 {
				e.passTurn()
			}
		default:
			return false
		}
	}
	return true
}

// waitSlow goes through the other stages until the request is done or ctx has ended.
func (e *Engine) waitSlow(ctx context.Context, h Request) {
	w := e.newWaiter()
	w.watch(h)
	e.block(ctx, w)
}

func (e *Engine) newWaiter() *waiter {
	e.waiters++
	if n := len(e.spareWaiters); n > 0 {
		w := e.spareWaiters[n-1]
		e.spareWaiters = e.spareWaiters[:n-1]
		return w
	}
	return &waiter{wake: make(chan struct{}, 1), trail: new(trail)}
}

func (w *waiter) watch(h Request) {
	w.requests = append(w.requests, h)
	h.r.waiters = append(h.r.waiters, w)
}

func (r *request) wakeWaiters() {
	for _, w := range r.waiters {
		if w.ready = true; w.done != nil {
			close(w.done)
		}
		r.engine.wake(w)
	}
	r.waiters = r.waiters[:0]
}

func (e *Engine) wake(w *waiter) {
	if w.unpark(); w == e.driver {
		e.wakeDriver()
	}
}

// wakeDriver makes the driver look again, because what it went to sleep for has changed.
func (e *Engine) wakeDriver() {
	if e.asleep {
		e.mailbox.Bell.Ring()
	}
}

func (e *Engine) releaseWaiter(w *waiter) {
	for _, h := range w.requests {
		if h.pending() {
			h.r.waiters = slices.DeleteFunc(h.r.waiters, func(other *waiter) bool { return other == w })
		}
	}
	w.requests, w.ready, w.done, w.trail.depth = w.requests[:0], false, nil, 0
	e.spareWaiters = append(e.spareWaiters, w)
	e.waiters--
	e.showActivity(e.waiters > 0)
	if e.driver == w {
		e.driver = nil
		if e.mailbox.Bell.Armed() { // an operator has panicked as it was about to sleep
			e.mailbox.Bell.Disarm()
		}
	}
	if next := e.parked.next; e.driver == nil && next != nil && next != &e.parked.waiter {
		next.unpark()
	}
}

// block yields, then sleeps, until one of w's requests is done or ctx ends. It lets go of the lock in between, and releases w.
func (e *Engine) block(ctx context.Context, w *waiter) {
	defer e.releaseWaiter(w) // an operator may panic
	if e.cpu.crowded {
		e.noteWait(w.requests[0].r)
	}
	e.showActivity(true)
	over := func() bool { return w.ready || ctx.Err() != nil }
	for !over() {
		if e.driver == nil {
			e.driver = w
		}
		// A connection is made by goroutines, which the runtime's poller wakes only once this one sleeps.
		if e.dialing+e.externals == 0 && e.pollUntil(w, over) {
			return
		}
		e.sleep(ctx, w)
	}
}

// sleep is the third stage. It returns when there may be something to do.
func (e *Engine) sleep(ctx context.Context, w *waiter) {
	w.trail.mark()
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.wake(w)
		})()
	}
	if e.driver == nil {
		e.driver = w
	}
	if w != e.driver {
		e.parked.add(w)
		e.mu.Unlock()
		e.system.Park(w.wake)
		e.mu.Lock()
		return
	}
	if e.tidy(); w.ready {
		return
	}
	// We arm the bell, then look; others publish, then ring. See shm.Bell.
	moves := e.moves
	e.mailbox.Bell.Arm()
	if e.fullProgress(w.requests[0].r); e.moves == moves {
		e.pullStalled(e.system.Now(), 0)
	}
	if e.moves == moves {
		e.asleep = true
		e.mailbox.ShowMoves(moves)
		e.mu.Unlock()
		e.system.Sleep(&e.mailbox.Bell)
		e.mu.Lock()
		e.asleep = false
		e.cpu.woke(e.system.Now())
		if !w.ready {
			e.progress(w.requests[0].r)
		}
	}
	e.mailbox.Bell.Disarm()
}
