package engine

import "github.com/shmpi/shmpi/internal/fault"

// hopeless says why a receive or a probe that nothing has matched must fail, if so.
//
// A wildcard fails once for each death in another job, and then has that rank; and for good when no sender is left.
func (c *Comm) hopeless(r *request) error {
	if r.peer != nil {
		return r.peer.gone
	}
	if !c.severalJobs && !c.IsInter() {
		return nil // the rank itself may yet send
	}
	if !c.following {
		c.following = true
		for _, m := range c.members {
			m.peer.need()
		}
	}
	if c.mourned == e.lost {
		return nil
	}
	senders := false
	for rank := range c.members {
		switch m := &c.members[rank]; {
		case m.peer.gone == nil:
			senders = senders || m.peer != &e.neighbours[e.local]
		case !m.mourned && m.peer.card.job != e.card().job && !m.peer.guest.saidFarewell:
			m.mourned, r.rank = true, rank
			return m.peer.gone
		}
	}
	if !senders {
		return fault.New(fault.PeerGone, "every rank that could send has left")
	}
	c.mourned = e.lost
	return nil
}
