package engine

import "github.com/shmpi/shmpi/internal/coll"

// Who is in a communicator does not change once it is open, so the functions of this file need no lock.

// Engine is the one that made c.
func (c *Comm) Engine() *Engine { return c.engine }

// Rank is the caller's rank.
func (c *Comm) Rank() int { return c.rank }

// Size is the number of ranks in the caller's group.
func (c *Comm) Size() int { return len(c.local) }

// IsInter reports whether c joins two groups.
func (c *Comm) IsInter() bool { return len(c.local) != len(c.all) }

// Others is the number of ranks that messages can go to.
func (c *Comm) Others() int { return len(c.members) }

// Roles is coll.Roles on c.
func (c *Comm) Roles(root int) (isRoot, isLeaf bool, err error) {
	return coll.Roles(root, c.rank, c.Others(), c.IsInter())
}

// SpansJobs reports whether c has members of another job than the caller's.
func (c *Comm) SpansJobs() bool { return c.severalJobs }

// IsPermanent reports whether c is the world or Self.
func (c *Comm) IsPermanent() bool { return c.permanent }

// A Membership lists the members of both groups, in the order of the collectives of mode coll.Creating.
type Membership struct {
	Peers []*Peer
	Index int // of the caller
	Split int // where the second group starts, or 0
}

// Membership has no peers if c is not open.
func (c *Comm) Membership() Membership {
	m := Membership{Peers: make([]*Peer, len(c.all)), Index: c.index}
	for i := range c.all {
		m.Peers[i] = c.all[i].Peer
	}
	if c.IsInter() && c.index == c.rank {
		m.Split = len(c.local)
	} else if c.IsInter() {
		m.Split = len(c.members)
	}
	return m
}

// Groups returns the caller's group, and the one that ranks refer to.
func (m Membership) Groups() (own, others []*Peer) {
	first, second := m.Peers[:m.Split:m.Split], m.Peers[m.Split:]
	switch {
	case m.Split == 0:
		return second, second
	case m.Index < m.Split:
		return first, second
	default:
		return second, first
	}
}

// Who names the member with this index in an error.
func (c *Comm) Who(index int) string { return c.team.Who(index) }
