package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Wait waits for the request and takes its outcome. If ctx ends first, the request stays active.
func (h Request) Wait(ctx context.Context) (Status, *fault.Failure) {
	if h.r == nil {
		return emptyStatus, nil
	}
	e := h.r.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := h.r; h.pending() {
		if n, tag := e.completeAtOnce(r); n >= 0 {
			status := Status{r.rank, int(tag), r.elem.Count(n)}
			r.recycle()
			return status, nil
		}
		if failure := e.awaitContext(ctx, h); failure != nil {
			return emptyStatus, failure
		}
	}
	return h.take()
}

// awaitContext waits for a request that is pending. It fails if ctx ends first, or is nil and would be needed.
func (e *Engine) awaitContext(ctx context.Context, h Request) *fault.Failure {
	r := h.r
	if !e.spin(r) && ctx != nil {
		e.waitSlow(ctx, h)
	}
	switch {
	case !h.pending():
		return nil
	case ctx == nil:
		return r.comm.Failure(r.op, fault.ErrNilContext)
	case r.role == collective:
		return r.comm.failure(r.op, sentinel.Undefined, ctx.Err())
	default:
		return r.failure(ctx.Err())
	}
}

// AwaitAll waits until none of the requests is pending, or ctx ends. It takes no outcome.
func (e *Engine) AwaitAll(ctx context.Context, handles []Request) *fault.Failure {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, h := range handles {
		if !h.pending() {
			continue
		}
		if failure := e.awaitContext(ctx, h); failure != nil {
			return failure
		}
	}
	return nil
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
	if h.r == nil {
		return emptyStatus, true, nil
	}
	e := h.r.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if h.pending() {
		if e.fullProgress(h.r); h.r.state != done {
			e.yieldAfterEmptyPoll()
			return emptyStatus, false, nil
		}
	}
	status, failure := h.take()
	return status, true, failure
}

// WaitAll takes the outcome of every request, and returns the first failure.
func (e *Engine) WaitAll(handles []Request) (first *fault.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	last := len(handles) - 1
	for i, h := range handles {
		if !h.active() {
			continue
		}
		if r := h.r; r.state == done && r.err == nil {
			r.recycle()
		} else if n, _ := e.completeAtOnce(r); n >= 0 {
			r.recycle()
		} else {
			last = e.awaitInTurn(handles, i, last)
			_, failure := h.take()
			first = cmp.Or(first, failure)
		}
	}
	return first
}

// WaitEach takes the statuses of requests in turn, and returns how many it took. It stops at one that has failed or is not
// active, and leaves that as it is.
func (e *Engine) WaitEach(handles []Request, statuses []Status) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	last := len(handles) - 1
	for i, h := range handles {
		if h.pending() {
			if n, tag := e.completeAtOnce(h.r); n >= 0 {
				statuses[i] = Status{h.r.rank, int(tag), h.r.elem.Count(n)}
				h.r.recycle()
				continue
			}
			last = e.awaitInTurn(handles, i, last)
		}
		if !h.active() || h.r.err != nil {
			return i
		}
		statuses[i], _ = h.r.take()
	}
	return len(handles)
}

// awaitInTurn waits for handles[i], of a caller that will wait for the rest in turn. None behind handles[last] is
// pending. It returns a closer bound for the next call, so that all calls together search the list once.
func (e *Engine) awaitInTurn(handles []Request, i, last int) int {
	for last > i && !handles[last].pending() {
		last--
	}
	h := handles[i]
	// The frames behind h's are likely to be for the requests behind it. Those
	// behind the last are for receives yet to be posted, and would have to be copied twice.
	if h.pending() && last > i {
		e.progress(handles[last].r)
	}
	if !e.spin(h.r) {
		e.waitSlow(context.Background(), h)
	}
	return last
}

// WaitAny takes the outcome of one request and returns its index, or sentinel.Undefined if none is active.
func (e *Engine) WaitAny(handles []Request) (int, Status, *fault.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for {
		if i := slices.IndexFunc(handles, func(h Request) bool { return h.active() && h.r.state == done }); i >= 0 {
			status, failure := handles[i].take()
			return i, status, failure
		}
		if !slices.ContainsFunc(handles, Request.active) {
			return sentinel.Undefined, emptyStatus, nil
		}
		e.awaitAny(handles)
	}
}

// awaitAny waits until one of the requests that are pending is no longer.
func (e *Engine) awaitAny(handles []Request) {
	w := e.newWaiter()
	for _, h := range handles {
		if h.pending() {
			w.watch(h)
		}
	}
	e.block(context.Background(), w)
}

// Drain takes in all that has arrived, for a caller who must find every request that can be done by now.
func (e *Engine) Drain() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.advanceTransfers(nil)
	for _, p := range e.polled {
		p.receiveAll()
	}
	e.fullProgress(nil)
}

// Advance advances pending work once or, if told to wait, until one of the requests is not pending. It takes no outcome.
func (e *Engine) Advance(handles []Request, wait bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	over := func() bool {
		return slices.ContainsFunc(handles, func(h Request) bool { return !h.pending() && (wait || !h.active() || h.r.answered()) })
	}
	if e.fullProgress(nil); over() {
		return
	}
	if wait && len(handles) > 0 {
		e.awaitAny(handles)
	} else {
		e.yieldAfterEmptyPoll()
	}
}

// finish waits for a request that only the caller holds, and takes its outcome.
func (e *Engine) finish(r *request) (Status, *fault.Failure) {
	e.await(r)
	return r.take()
}

func (e *Engine) await(r *request) {
	if r.state == done {
		return
	}
	returned := false
	defer func() {
		if !returned { // the operator of a pending collective has panicked
			r.disown()
		}
	}()
	if !e.spin(r) {
		e.waitSlow(context.Background(), r.handle())
	}
	returned = true
}

// AwaitSends waits for c's pending sends, and leaves their outcomes to be taken.
func (c *Comm) AwaitSends() {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	c.awaitEach(func(r *request) bool { return r.role == sending })
}

// AwaitMatchedReceives is AwaitSends for the receives whose messages have begun to come.
func (c *Comm) AwaitMatchedReceives() {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	c.awaitEach(func(r *request) bool { return r.role == receiving && r.state != posted })
}

func (c *Comm) awaitEach(picks func(*request) bool) {
	var picked []Request
	for r := range c.engine.pendingCalls() {
		if r.comm == c && picks(r) {
			picked = append(picked, r.handle())
		}
	}
	for _, h := range picked {
		if h.pending() {
			c.engine.waitSlow(context.Background(), h)
		}
	}
}
