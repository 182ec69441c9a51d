package engine

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// hopeless says why a receive or a probe that nothing has matched must fail, if so.
//
// A wildcard fails once for each death in another job and each broken link, and then has that rank.
// Unless the communicator is one group of one job, it also fails for good when no sender is left.
func (c *Comm) hopeless(r *request) error {
	if r.peer != nil {
		return r.peer.gone
	}
	oneGroup := !c.severalJobs && !c.IsInter() // in which the rank itself may yet send
	if !oneGroup && !c.following {
		c.following = true
		for _, m := range c.members {
			m.peer.need()
		}
	}
	if c.mourned == e.lost || oneGroup && e.broken == 0 {
		return nil
	}
	senders := oneGroup
	for rank := range c.members {
		switch m := &c.members[rank]; {
		case m.peer.gone == nil:
			senders = senders || m.peer != &e.neighbours[e.local]
		case !m.mourned && (m.peer.broken || m.peer.card.job != e.card().job && !m.peer.guest.saidFarewell):
			m.mourned, r.rank = true, rank
			return m.peer.gone
		}
	}
	if senders {
		c.mourned = e.lost
		return nil
	}
	if i := slices.IndexFunc(c.members, func(m member) bool { return m.peer.isInFinalize() }); i >= 0 {
		r.peer = c.members[i].peer // see awaitsFinalized
	}
	return fault.New(fault.PeerGone, "every rank that could send has left")
}
