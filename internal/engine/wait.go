package engine

import (
	"context"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// Wait waits for the request and takes its outcome. If ctx ends first, the request stays active.
func (h Request) Wait(ctx context.Context) (Status, *fault.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if h.pending() && !e.spin(h.r) {
		e.linger(ctx, h)
	}
	if h.pending() {
		if h.r.role == collective {
			return emptyStatus, h.r.comm.failure(h.r.op, fault.Undefined, ctx.Err())
		}
		return emptyStatus, h.r.failure(ctx.Err())
	}
	return h.take()
}

// take returns the outcome of a request that is not pending. Another goroutine may have taken it already.
func (h Request) take() (Status, *fault.Failure) {
	if !h.active() {
		return emptyStatus, nil
	}
	return h.r.take()
}

// Test advances pending work, and takes the request's outcome if it has one.
func (h Request) Test() (Status, bool, *fault.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if h.pending() {
		if e.glance(h.r); !h.r.done {
			e.makeWay()
			return emptyStatus, false, nil
		}
	}
	status, failure := h.take()
	return status, true, failure
}

// Cancel withdraws a receive that is still unmatched.
func (h Request) Cancel() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return h.active() && h.r.cancel()
}

// WaitAll takes the outcome of every request, and returns the first failure.
func WaitAll(handles []Request) (first *fault.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, h := range handles {
		if h.pending() {
			// The frames behind this one are likely to be for the requests behind this one.
			if i+1 < len(handles) {
				e.progress(nil)
			}
			if !e.spin(h.r) {
				e.linger(context.Background(), h)
			}
		}
		if h.active() && h.r.err == nil {
			h.r.recycle()
		} else if _, failure := h.take(); first == nil {
			first = failure
		}
	}
	return first
}

// WaitAny takes the outcome of one request and returns its index, or fault.Undefined if none is active.
func WaitAny(handles []Request) (int, Status, *fault.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for {
		if i := slices.IndexFunc(handles, func(h Request) bool { return h.active() && h.r.done }); i >= 0 {
			status, failure := handles[i].take()
			return i, status, failure
		}
		w := e.newWaiter()
		for _, h := range handles {
			if h.active() {
				w.watch(h)
			}
		}
		if len(w.requests) == 0 {
			e.release(w)
			return fault.Undefined, emptyStatus, nil
		}
		e.stay(context.Background(), w)
	}
}

// finish waits for a request that only the caller holds, and takes its outcome.
func (e *engine) finish(r *request) (Status, *fault.Failure) {
	e.await(r)
	return r.take()
}

func (e *engine) await(r *request) {
	if !r.done && !e.spin(r) {
		e.linger(context.Background(), r.handle())
	}
}
