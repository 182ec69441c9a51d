package engine

import (
	"math"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/observe"
)

// Send sends a message, and returns once its buffer is free.
func (c *Comm) Send(t *Transfer) *fault.Failure {
	if observe.On() && !t.Quiet {
		return c.observedSend(t)
	}
	e := c.engine
	e.mu.Lock()
	e.progressNowAndThenOrUnlock()
	if !c.sendAtOnce(t) {
		return c.sendAndUnlock(t)
	}
	e.mu.Unlock()
	return nil
}

// sendAndUnlock is apart so that the short path bears no defer.
func (c *Comm) sendAndUnlock(t *Transfer) *fault.Failure {
	defer c.engine.mu.Unlock()
	_, failure := c.engine.finish(c.startSend(t))
	return failure
}

// Isend starts a send.
func (c *Comm) Isend(t *Transfer) Request {
	if observe.On() && !t.Quiet {
		return c.observedIsend(t)
	}
	e := c.engine
	e.mu.Lock()
	e.progressNowAndThenOrUnlock()
	var h Request
	if !c.sendAtOnce(t) {
		r := c.startSend(t)
		if h = r.handle(); r.state != done {
			e.armBackstop(r)
		}
	} else if !t.Forgets {
		r := e.newRequest(sending, t.Op, c)
		r.setState(done)
		h = r.handle()
	}
	e.mu.Unlock()
	return h
}

// startSend picks the protocol, and sends what there is room for.
func (c *Comm) startSend(t *Transfer) *request {
	r := c.newTransfer(sending, t)
	if r.state == done {
		return r
	}
	p := r.peer
	r.length = t.length()
	r.frame = link.Frame{
		Kind: eager, Source: uint16(c.rank), Tag: int32(t.Tag), Type: t.Elem.Code,
		Length: uint32(min(r.length, math.MaxUint32)), Context: c.members[t.Rank].Context,
	}
	r.header = rendezvousHeader{length: r.length, ref: p.locate(t.Buf)}
	// A short standard send goes at once, unless its buffer is shared, and a rendezvous saves a copy.
	r.needsNoReceive = !t.Synchronous && r.length <= c.engine.limits.LongestEager
	switch {
	case p.gone == nil && p.mailbox.Gone(): // its ring would still take the message
		r.abort(errLeft)
	case r.needsNoReceive && r.header.ref == 0:
		p.enqueue(r, eagerQueued)
	default:
		p.enqueue(r, rtsQueued)
	}
	return r
}
