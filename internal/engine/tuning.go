package engine

// SetLimits replaces those of the Config. A new SpinPolls has no effect.
func (e *Engine) SetLimits(limits Limits) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.limits = limits
}

// Counts are totals since Start.
type Counts struct{ Moves, FailedPeers int }

// Counts changes nothing.
func (e *Engine) Counts() Counts {
	e.mu.Lock()
	defer e.mu.Unlock()
	return Counts{int(e.moves), e.failures}
}
