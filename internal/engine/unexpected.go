package engine

import (
	"github.com/shmpi/shmpi/internal/link"
)

// A message that arrives before its receive waits in its communicator's unexpected queue: an eager one with a copy of its
// payload, and an RTS without. A rank that holds more than its budget is full, and then all senders use rendezvous.

// envelopeCost is about what an unexpected message takes besides its payload.
const envelopeCost = 384

// keepUnexpected queues a message that has just begun to arrive, and shows it to the probes that wait.
func (c *Comm) keepUnexpected(m *request) {
	e := c.engine
	if m.state == eagerReceiving && m.length > 0 {
		m.buf, m.kept = e.buffers.get(m.length), m.length
	}
	c.unexpected.Push(&m.entry)
	e.countUnexpected(envelopeCost + cap(m.buf))
	if !c.probes.empty() {
		c.showProbes(m)
	}
}

// takeUnexpected takes m out of matching.
func (c *Comm) takeUnexpected(m *request) *request {
	c.unexpected.Remove(&m.entry)
	c.engine.countUnexpected(-envelopeCost - cap(m.buf))
	return m
}

// takeOver gives the receive r a message from takeUnexpected, however much of it has come.
func (r *request) takeOver(m *request) {
	r.accept(m.peer, &m.frame, m.length)
	if m.state == rtsReceived {
		m.answerRTS(r)
		return
	}
	r.write(m.buf[:m.moved], 0)
	if r.moved = m.moved; m.state == done {
		r.complete(m.err)
	} else {
		r.moveTo(eagerReceiving)
		m.moveTo(done)
	}
	m.dispose()
}

// answerRTS frees the unexpected RTS in r, and sends the CTS of a receive.
func (r *request) answerRTS(receive *request) {
	p, offered := r.peer, pullableHeader{r.header, r.pull.source}
	r.discard()
	p.sendCTS(receive, offered)
}

// discard frees a message from takeUnexpected.
func (r *request) discard() {
	r.abort(nil)
	r.dispose()
}

// discardUnexpected drops the messages of a communicator on which no receive will be posted.
func (c *Comm) discardUnexpected() {
	if c.shadow != nil {
		c.shadow.discardUnexpected()
	}
	for m := range c.unexpected.All() {
		if c.takeUnexpected(m); m.state == rtsReceived && c.revoked == nil {
			m.answerRTS(c.engine.newRequest(controlReceive, "", nil)) // or its sender would wait for good
		} else {
			m.discard()
		}
	}
}

// countUnexpected tracks the memory of unexpected messages, and tells senders when it passes the budget.
func (e *Engine) countUnexpected(bytes int) {
	e.unexpectedBytes += bytes
	// The gap keeps the flag, which every sender reads, from flickering.
	if budget := e.limits.UnexpectedBudget; e.full && e.unexpectedBytes < budget/8*7 || !e.full && e.unexpectedBytes >= budget {
		e.full = !e.full
		e.mailbox.SetFull(e.full)
		for _, p := range e.linkedRemotes() {
			p.sendBackpressure()
		}
	}
}

// sendBackpressure tells a peer on another host what it cannot read in this rank's mailbox. Tag is 1 for full.
func (p *Peer) sendBackpressure() {
	if p.onThisHost() {
		return
	}
	f := link.Frame{Kind: backpressure}
	if p.engine.full {
		f.Tag = 1
	}
	p.sendControl(f, 0)
}

func (p *Peer) isFull() bool { return p.full || p.mailbox.Full() }
