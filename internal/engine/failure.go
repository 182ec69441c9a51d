package engine

import (
	"fmt"
	"iter"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// A peer has failed, for this rank, when it leaves or dies, or when its link breaks. Whichever
// end finds a link broken tells the other, so that calls fail at both and none waits in vain.

var (
	errLeft    = fault.New(fault.PeerGone, "the peer has left the job or died")
	errDropped = fmt.Errorf("%w: %w", fault.New(fault.PeerGone, "the peer has given up the link"), fault.NoMemory)
)

// departure is not nil if nothing will come from p but what its link holds, and p touches this rank's buffers no more.
func (p *Peer) departure() error {
	switch local := p.engine.local; {
	case p.remote != nil:
		return p.remote.hungUp
	case p.mailbox.Gone() && !p.mailbox.HasDropped(local):
		return errLeft
	case p.mailbox.HasDropped(local):
		return errDropped
	default:
		return nil
	}
}

// isReachable reports whether frames still pass between p and this rank.
func (p *Peer) isReachable() bool { return p.gone == nil && p.engine.phase == running }

// markFailed ends everything that needs p, from which nothing more will be read.
func (p *Peer) markFailed(why error) {
	e := p.engine
	if p.gone != nil {
		return
	}
	if p.remote != nil {
		p.completeFlushed() // the link's goroutine may have flushed since the last look
		why = p.closeRemote(why)
	} else if p.broken = why != errLeft; p.broken { //nolint:errorlint // this very value
		e.mailbox.Drop(p.local)
		p.mailbox.Notify(e.local)
	}
	if p.broken {
		e.brokenLinks++
	}
	p.gone, p.shared = why, nil
	e.moves++
	e.failures++
	p.abortTransfers()
	for c := range e.contexts.all() {
		c.abortUnreachable()
	}
}

// abortTransfers is for a failed peer. It is needed again after p's departure, if p could still copy the first time.
func (p *Peer) abortTransfers() {
	if p.hasTransfers() {
		p.engine.abortAll(p.gone, func(r *request) bool { return r.peer == p && r.state.needsPeer() })
	}
}

// abortUnreachable ends the posted receives and probes that no message can come for, oldest first.
func (c *Comm) abortUnreachable() {
	for _, waiting := range []iter.Seq[*request]{c.posted.All(), c.probes.all()} {
		for r := range waiting {
			if err := c.unreachable(r); err != nil {
				r.abort(err)
			}
		}
	}
}

// unreachable says why a receive or a probe that nothing has matched must fail, if so.
//
// A wildcard fails once for each death in another job and each broken link, and then has that rank.
// Unless the communicator is one group of one job, it also fails for good when no sender is left.
func (c *Comm) unreachable(r *request) error {
	e := c.engine
	if r.peer != nil {
		return r.peer.gone
	}
	oneGroup := !c.severalJobs && !c.IsInter() // in which the rank itself may yet send
	if !oneGroup && !c.following {
		c.following = true
		for _, m := range c.members {
			m.Peer.ensureLink()
		}
	}
	if c.checkedAt == e.failures || oneGroup && e.brokenLinks == 0 {
		return nil
	}
	senders := oneGroup
	for rank := range c.members {
		switch m, p := &c.members[rank], c.members[rank].Peer; {
		case p.gone == nil:
			senders = senders || p != e.me()
		case !m.deathReported && (p.broken || !p.inThisJob() && !p.remote.saidFarewell):
			m.deathReported, r.rank = true, rank
			return p.gone
		}
	}
	if senders {
		c.checkedAt = e.failures
		return nil
	}
	if i := slices.IndexFunc(c.members, func(m member) bool { return m.Peer.isInFinalize() }); i >= 0 {
		r.peer = c.members[i].Peer // see awaitsFinalized
	}
	return fault.New(fault.PeerGone, "every rank that could send has left")
}
