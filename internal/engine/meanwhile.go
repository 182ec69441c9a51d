package engine

// Meanwhile runs f, which may block, on another goroutine, and advances all pending work until it returns.
func (c *Comm) Meanwhile(op string, f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := newRequest(meeting, op, c)
	e.outside++
	go func() {
		f()
		e.mu.Lock()
		defer e.mu.Unlock()
		e.outside--
		r.end(nil)
	}()
	_, _ = e.finish(r)
}

// Running says why calls are refused at this time, if they are.
func Running() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.phase.err()
}
