package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// Revoke cancels every call on c, here at once and on the other members as soon as they hear.
func (c *Comm) Revoke() {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	if !c.ready() {
		return
	}
	c.spreadRevoke(c.rank, func(distance int) int { return distance + 1 })
}

// spreadRevoke revokes c, and tells the members at a distance of 1, next(1), and so on.
func (c *Comm) spreadRevoke(by int, next func(distance int) int) {
	if c.revoked != nil {
		return
	}
	// This clears the way for the frames below, which go before the team is
	// canceled so that a member who learns of it there already has its frame.
	c.recallTransfers(revokedBy(by))
	for distance := 1; distance < len(c.all); distance = next(distance) {
		m := c.all[(c.index+distance)%len(c.all)]
		m.Peer.sendControl(link.Frame{Kind: revoke, Source: uint16(by), Context: m.Context})
		m.Peer.link.Notify()
	}
	c.revoke(by)
}

func revokedBy(rank int) error {
	return fault.New(fault.Canceled, "rank %d has revoked the communicator", rank)
}

// onRevoke also reaches sends that have outlived their communicator, since no member will answer their offers.
func (e *Engine) onRevoke(context uint64, by int) {
	if c := e.contexts.find(context); c != nil {
		// The revoker may leave while its frame to some member still waits for room, so all who hear pass it on.
		c.spreadRevoke(by, func(distance int) int { return 2 * distance })
		return
	}
	for r := range e.pendingRequests() {
		if r.role == sending && r.comm.context&^shadowBit == context {
			r.comm.recallTransfers(revokedBy(by))
		}
	}
}

func (c *Comm) revoke(by int) {
	if c.revoked != nil {
		return
	}
	c.usable, c.revoked = false, revokedBy(by)
	if c.shadow != nil {
		c.shadow.revoke(by)
	}
	if c.team != nil {
		c.team.Cancel(c.revoked)
	}
	c.abandon(c.revoked)
	c.recallTransfers(c.revoked)
	c.discardMessages()
}

// recallTransfers ends c's sends and matched receives without waiting for their peers.
// Where a peer expects more frames, or will send them, a stand-in takes the request's place.
func (c *Comm) recallTransfers(why error) {
	replace := func(standIn func(*request) *request) func(*request) *request {
		return func(r *request) *request {
			if r == nil || r.comm != c || r.role > receiving || r.finsPending > 0 {
				return r
			}
			defer r.complete(why)
			return standIn(r)
		}
	}
	drop := replace(func(r *request) *request { return r.standIn(controlReceive) })
	for _, m := range c.members {
		p := m.Peer
		p.outbox.rewrite(replace((*request).standInForUnsent))
		p.outStreams.rewrite(replace(func(*request) *request { return c.engine.newWithdrawal() }))
		p.unflushed.rewrite(replace(func(*request) *request { return nil }))
		p.inStreams.rewrite(drop)
		p.arriving = drop(p.arriving)
		for ticket, r := range p.sends {
			if disowned := r.role == controlSend && r.frame.Context == m.Context; (r.comm == c || disowned) && r.finsPending == 0 {
				delete(p.sends, ticket)
				r.complete(why)
			}
		}
	}
}

// standIn returns a request of the engine's own that has got as far as r, and has no buffer.
func (r *request) standIn(role role) *request {
	s := r.engine.newRequest(role, "", nil)
	s.frame, s.length, s.moved = r.frame, r.length, r.moved
	return s
}

func (r *request) standInForUnsent() *request {
	if r.frame.Kind != eagerMore {
		return nil // the peer knows nothing of this send, or will take back the offer that this grant answers
	}
	s := r.standIn(controlSend)
	s.buf = r.engine.buffers.get(r.length)
	copy(s.buf, r.buf)
	return s
}

// withdraw answers a grant for an offer that Revoke has taken back.
func (p *Peer) withdraw(t rendezvousHeader) {
	if t.isSingleCopy() {
		p.tellTerms(link.Frame{Kind: senderFIN}, t.sendID)
	} else if t.length > 0 {
		p.outStreams.push(p.engine.newWithdrawal())
		p.sendQueued()
	}
}

func (e *Engine) newWithdrawal() *request {
	r := e.newRequest(controlSend, "", nil)
	r.frame.Kind = dataCut
	return r
}

func (p *Peer) onWithdrawn() error {
	r := p.inStreams.pop()
	if r == nil {
		return ErrGarbled
	}
	r.complete(fault.New(fault.Canceled, "the communicator was revoked before the message had come"))
	return nil
}
