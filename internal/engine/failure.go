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
	case p.remote != nil:
		return p.remote.hungUp
	case p.mailbox.Gone() && !p.mailbox.HasDropped(p.engine.local):
		return errLeft
	case p.mailbox.HasDropped(p.engine.local):
		return errDropped
	default:
		return nil
	}
}

// markFailed ends everything that needs p, from which nothing more will come.
func (p *Peer) markFailed(why error) {
	e := p.engine
	if p.gone != nil {
		return
	}
	if p.remote != nil {
		p.endFlushed() // the link's goroutine may have flushed since the last look
		why = p.closeRemote(why)
	} else if p.broken = why != errLeft; p.broken { //nolint:errorlint // this very value
		e.mailbox.Drop(p.local)
		p.mailbox.Notify(e.local)
	}
	if p.broken {
		e.broken++
	}
	p.gone, p.shared = why, nil
	e.moves++
	e.failures++
	p.abandon(why)
	for c := range e.contexts.all() {
		c.failReceives(c.unreachable)
	}
}

// abandon ends every transfer with p. While p may still be copying to or from a buffer, it leaves that request for a later call.
func (p *Peer) abandon(why error) {
	for _, queue := range []*fifo{&p.outbox, &p.outStreams, &p.unflushed, &p.inStreams} {
		for r := queue.pop(); r != nil; r = queue.pop() {
			if ticket := r.header.sendID; p.sends[ticket] != r && p.singleCopies[ticket] != r {
				p.endUnsent(r, why)
			}
		}
	}
	mayCopy := p.engine.phase == running && p.departure() == nil
	for _, waiting := range []map[uint64]*request{p.sends, p.singleCopies} {
		for ticket, r := range waiting {
			if r.header.ref == 0 || !mayCopy {
				delete(waiting, ticket)
				p.endUnsent(r, why)
			}
		}
	}
	if r := p.arriving; r != nil {
		p.arriving = nil
		r.complete(why)
	}
}

// endUnsent ends a request of which p will hear no more.
func (p *Peer) endUnsent(r *request, why error) {
	// A receive that has pulled its message needs nothing more, and a short send needs no receive.
	if r.frame.Kind == pullFIN || r.needsNoReceive && p.isInFinalize() {
		why = nil
	}
	r.complete(why)
}

// blame tells the launcher that a failure of this rank may be only the echo of p's.
func (p *Peer) blame(err error) {
	if errors.Is(err, fault.PeerGone) && p.endpoint.Job == p.engine.me().endpoint.Job {
		p.engine.mailbox.Miss(p.jobRank())
	}
}
