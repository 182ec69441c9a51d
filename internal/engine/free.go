package engine

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// Free refuses further calls on c. Its context stays until those under way no longer need it.
func (c *Comm) Free() *fault.Failure {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.phase != running || c.all == nil || c.freed:
		return c.Failure("Free", c.unready())
	case c.permanent:
		return c.Failure("Free", fault.New(fault.Comm, "the world and Self cannot be freed"))
	}
	c.usable, c.freed = false, true
	if c.shadow != nil {
		c.shadow.usable, c.shadow.freed = false, true
	}
	if !c.retire() {
		e.freeing = append(e.freeing, c)
	}
	e.closeIdleLinks()
	return nil
}

// Freed reports whether Free has been called.
func (c *Comm) Freed() bool {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	return c.freed
}

func (e *Engine) retireFreed() {
	if len(e.freeing) > 0 {
		e.freeing = slices.DeleteFunc(e.freeing, (*Comm).retire)
	}
}

// retire gives up the context of a freed communicator. It reports false while that has calls that wait for frames.
func (c *Comm) retire() bool {
	if c.awaitsFrames() || c.shadow != nil && c.shadow.awaitsFrames() {
		return false
	}
	c.discardUnexpected()
	c.engine.contexts.remove(c)
	c.team.Close()
	for _, m := range c.all {
		if m.Peer.remote != nil {
			m.Peer.unuse()
		}
	}
	return true
}

func (c *Comm) awaitsFrames() bool {
	return !c.posted.Empty() || !c.probes.empty() || !c.calls.empty()
}
