package engine

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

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
	if c.checkedAt == e.failures || oneGroup && e.broken == 0 {
		return nil
	}
	senders := oneGroup
	for rank := range c.members {
		switch m := &c.members[rank]; {
		case m.Peer.gone == nil:
			senders = senders || m.Peer != e.me()
		case !m.deathReported && (m.Peer.broken || m.Peer.endpoint.Job != e.me().endpoint.Job && !m.Peer.remote.saidFarewell):
			m.deathReported, r.rank = true, rank
			return m.Peer.gone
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
