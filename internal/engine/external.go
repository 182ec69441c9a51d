package engine

// ProgressWhile runs f, which may block, on another goroutine, and advances all pending work until it returns.
// If an operator panics before that, interrupt has to make f return.
func (c *Comm) ProgressWhile(op string, f, interrupt func()) {
	e := c.engine
	returned := make(chan struct{})
	defer func() {
		select {
		case <-returned:
		default:
			interrupt()
			<-returned
		}
	}()
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.newRequest(external, op, c)
	r.moveTo(awaitingOutside)
	e.externals++
	go func() {
		f()
		close(returned)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.externals--
		r.complete(nil)
	}()
	_, _ = e.finish(r)
}

// Promise returns a request that is pending until the caller keeps the promise, from any goroutine.
func (c *Comm) Promise(op string) (h Request, keep func()) {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	h = e.newRequest(external, op, c).handle()
	h.r.moveTo(awaitingOutside)
	return h, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if h.pending() {
			h.r.complete(nil)
		}
	}
}

// Running says why calls are refused at this time, if they are.
func (e *Engine) Running() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.phase.err()
}
