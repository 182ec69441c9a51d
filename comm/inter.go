package comm

import (
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/observe"
)

// IsInter reports whether c is an intercommunicator: two disjoint groups, in which the
// ranks that a call names, and the data of a collective, are those of the other group.
func (c *Comm) IsInter() bool { return c.inner().IsInter() }

// RemoteSize is the size of the other group, or 0 if there is none.
func (c *Comm) RemoteSize() int {
	if !c.IsInter() {
		return 0
	}
	return c.inner().Others()
}

// RemoteGroup is the other group, or nil if there is none.
func (c *Comm) RemoteGroup() *Group {
	if !c.IsInter() {
		return nil
	}
	return (*Group)(construct.RemoteGroupOf(c.inner()))
}

// CreateInter joins the ranks of c and those of another communicator, who make the same call.
// The two leaders meet on bridge, where the other is remoteLeader. Those arguments and the
// tag, which matches no message, count only at the leader.
func (c *Comm) CreateInter(leader int, bridge *Comm, remoteLeader, tag int) (*Comm, error) {
	defer observe.Begin().End("CreateInter")
	return made(construct.CreateInter(c.inner(), leader, bridge.inner(), remoteLeader, tag))
}

// Merge makes an ordinary communicator of both groups. The group that passes high comes
// last; if both pass the same, all ranks still agree on the order.
func (c *Comm) Merge(high bool) (*Comm, error) {
	defer observe.Begin().End("Merge")
	return made(construct.Merge(c.inner(), high))
}
