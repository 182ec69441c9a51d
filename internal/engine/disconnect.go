package engine

import (
	"context"
	"errors"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// Disconnect frees c once every member's sends on it are done. A member that is gone counts as done.
func (c *Comm) Disconnect() *fault.Failure {
	const op = "Disconnect"
	failure := c.Usable(op)
	if failure == nil && c.permanent {
		return c.Failure(op, fault.New(fault.Comm, "the world and Self cannot be disconnected"))
	}
	if failure == nil {
		c.drain(func(r *request) bool { return r.role == sending })
		failure = c.Collective(op, &coll.Call{Kind: coll.Barrier, Mode: coll.Creating, Type: elem.Byte})
		c.drain(func(r *request) bool { return r.role == receiving && !r.posted })
	}
	if c.Free() == nil && failure != nil && (errors.Is(failure.Err, fault.PeerGone) || errors.Is(failure.Err, fault.Canceled)) {
		return nil
	}
	return failure
}

// drain waits for the requests on c that it picks, and leaves their outcomes to be taken.
func (c *Comm) drain(picks func(*request) bool) {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	var picked []Request
	for r := range e.pendingRequests() {
		if r.comm == c && picks(r) {
			picked = append(picked, r.handle())
		}
	}
	for _, h := range picked {
		if h.pending() {
			e.waitSlow(context.Background(), h)
		}
	}
}
