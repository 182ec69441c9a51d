package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// A Message is what a probe has found.
type Message struct {
	Status
	reserved *request // nil unless the probe reserved it
}

// Probe describes the message that a receive would take. Unless told to wait, it reports false if there is none yet.
func (c *Comm) Probe(t *Transfer, wait bool) (Message, bool, *fault.Failure) {
	if observe.On() && !t.Quiet {
		return c.observedProbe(t, wait)
	}
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	r := c.newTransfer(probing, t)
	if r.reserves = t.Reserves; r.state != done {
		c.startProbe(r)
	}
	if !wait && !r.answered() && !r.pollProbe() {
		e.yieldAfterEmptyPoll()
		return Message{Status: emptyStatus}, false, nil
	}
	e.await(r)
	found, reserved := r.err == nil || r.length > 0, r.message
	status, failure := r.take()
	return Message{status, reserved}, found, failure
}

// pollProbe advances pending work once. Unless that answers the probe r, it frees it.
func (r *request) pollProbe() (answered bool) {
	defer func() { // an operator may panic
		if !answered {
			r.disown()
		}
	}()
	r.engine.fullProgress(r)
	return r.answered()
}

// Irecv starts the one receive of a message that was reserved. Its communicator may have been freed since.
func (m Message) Irecv(t *Transfer) Request {
	e := m.reserved.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.newRequest(receiving, t.Op, m.reserved.comm)
	r.elem, r.buf, r.gapped = t.Elem, t.Buf, t.Gapped
	r.takeOver(m.reserved)
	return r.handle()
}

func (c *Comm) startProbe(r *request) {
	if m := c.unexpected.Message(r.pattern()); m != nil {
		r.completeProbe(m.Owner)
	} else if err := c.unreachable(r); err != nil {
		r.complete(err)
	} else {
		r.moveTo(probeWaiting)
	}
}

// showProbes completes the waiting probes that the new unexpected message m fits, up to the first that reserves it.
func (c *Comm) showProbes(m *request) {
	for r := range c.probes.all() {
		if r.pattern().Takes(m.entry.Key) {
			if r.completeProbe(m); r.reserves {
				return
			}
		}
	}
}

// completeProbe gives r the envelope of the unexpected message m.
func (r *request) completeProbe(m *request) {
	r.rank, r.tag, r.length = int(m.frame.Source), int(m.frame.Tag), m.length
	if m.frame.Type != r.elem.Code {
		r.suits(m.frame.Type)
	}
	if r.complete(nil); r.reserves {
		r.message = m.comm.takeUnexpected(m)
	}
}
