package engine

import (
	"errors"
	"fmt"

	"github.com/shmpi/shmpi/internal/fault"
)

// A peer is lost when it leaves or dies, or when its link fails. Whichever end
// finds a failure tells the other, so that calls fail at both and none waits in vain.

var (
	errLeft    = fault.New(fault.PeerGone, "the peer has left the job or died")
	errDropped = fmt.Errorf("%w: %w", fault.New(fault.PeerGone, "the peer has given up the link"), fault.NoMemory)
)

// departure is not nil if nothing will come from p but what its link holds, and p touches this rank's buffers no more.
func (p *Peer) departure() error {
	switch {
	case p.guest != nil:
		return p.guest.hungUp
	case p.mailbox.Gone() && !p.mailbox.HasDropped(e.local):
		return errLeft
	case p.mailbox.HasDropped(e.local):
		return errDropped
	default:
		return nil
	}
}

// lose ends everything that needs p, from which nothing more will come.
func (p *Peer) lose(why error) {
	if p.gone != nil {
		return
	}
	if p.guest != nil {
		p.endFlushed() // the link's goroutine may have flushed since the last look
		why = p.part(why)
	} else if p.broken = why != errLeft; p.broken { //nolint:errorlint // this very value
		e.mailbox.Drop(p.local)
		p.mailbox.Notify(e.local)
	}
	if p.broken {
		e.broken++
	}
	p.gone, p.shared = why, nil
	e.moves++
	e.lost++
	p.abandon(why)
	for c := range e.contexts.all() {
		c.failReceives(c.hopeless)
	}
}

// abandon ends every transfer with p. While p may still be copying to or from a buffer, it leaves that request for a later call.
func (p *Peer) abandon(why error) {
	for _, queue := range []*fifo{&p.outbox, &p.streams, &p.unflushed, &p.granted} {
		for r := queue.pop(); r != nil; r = queue.pop() {
			if ticket := r.terms.ticket; p.offers[ticket] != r && p.direct[ticket] != r {
				p.endUnsent(r, why)
			}
		}
	}
	mayCopy := e.phase == running && p.departure() == nil
	for _, waiting := range []map[uint64]*request{p.offers, p.direct} {
		for ticket, r := range waiting {
			if r.terms.ref == 0 || !mayCopy {
				delete(waiting, ticket)
				p.endUnsent(r, why)
			}
		}
	}
	if r := p.filling; r != nil {
		p.filling = nil
		r.end(why)
	}
}

// endUnsent ends a request of which p will hear no more.
func (p *Peer) endUnsent(r *request, why error) {
	// A receive that has pulled its message needs nothing more, and a short send needs no receive.
	if r.frame.Kind == pulled || r.buffered && p.isInFinalize() {
		why = nil
	}
	r.end(why)
}

// blame tells the launcher that a failure of this rank may be only the echo of p's.
func (p *Peer) blame(err error) {
	if errors.Is(err, fault.PeerGone) && p.card.job == e.card().job {
		e.mailbox.Miss(p.jobRank())
	}
}
