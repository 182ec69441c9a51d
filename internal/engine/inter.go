package engine

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

var errNotDisjoint = fault.New(fault.Group, "the two groups have a member in common")

// CreateInter joins c's group and another, whose leaders meet on bridge.
func (c *Comm) CreateInter(leader int, bridge *Comm, remoteLeader, tag int) (*Comm, *fault.Failure) {
	const op = "CreateInter"
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	if err := c.Group().checkRank(leader); err != nil || leader != c.rank {
		return c.Join(op, leader, err, nil)
	}
	if failure := bridge.Usable(op); failure != nil {
		return c.Join(op, leader, failure.Err, nil)
	}
	err := cmp.Or(bridge.RemoteGroup().checkRank(remoteLeader), checkTag(tag))
	if err == nil && slices.Contains(c.Group().peers, bridge.members[remoteLeader].peer) {
		err = errNotDisjoint
	}
	if err != nil {
		return c.Join(op, leader, err, nil)
	}
	return c.Join(op, leader, nil, &bridgeMeeting{op, bridge.hidden(), remoteLeader, tag})
}

// A bridgeMeeting is held on a communicator that the two leaders have already.
type bridgeMeeting struct {
	op        string
	shadow    *Comm
	rank, tag int
}

func (m *bridgeMeeting) Swap(ours []byte) ([]byte, error) {
	send := m.shadow.Isend(&Transfer{Op: m.op, Buf: ours, Elem: elem.Byte, Rank: m.rank, Tag: m.tag})
	theirs, failure := m.shadow.receiveBytes(m.op, m.rank, m.tag)
	if failure = cmp.Or(failure, m.shadow.engine.WaitAll([]Request{send})); failure != nil {
		return nil, failure.Err
	}
	return theirs, nil
}

func (m *bridgeMeeting) Interrupt()          {} // its Swap runs on the caller's goroutine
func (m *bridgeMeeting) Begun() bool         { return true }
func (m *bridgeMeeting) LocalIP() netip.Addr { return netip.Addr{} }

// Merge makes one group of an intercommunicator's two. The one that passes high goes last.
func (c *Comm) Merge(high bool) (*Comm, *fault.Failure) {
	const op = "Merge"
	if failure := c.Usable(op); failure != nil {
		return nil, failure
	}
	if !c.IsInter() {
		return nil, c.Failure(op, fault.New(fault.Comm, "the communicator has only one group"))
	}
	var choice Choice
	if high {
		choice.Key = 1
	}
	d, failure := c.exchangeSplitInfo(op, choice)
	if failure != nil {
		return nil, failure
	}
	for i := 1; i < len(c.all); i++ {
		if i != c.secondGroup() && d.ballots[i].key != d.ballots[i-1].key {
			d.drop(nil)
			return nil, c.Failure(op, fault.New(fault.Mismatch, "%s and %s differ in high", c.team.Who(i-1), c.team.Who(i)))
		}
	}
	return d.finish(op, d.elect(nil, c, 0, len(c.all)), 0)
}
