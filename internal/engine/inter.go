package engine

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Meeting is the leader's part in joining two groups: it swaps its group's packed roster, or failure, for the other's.
type Meeting func(ours []byte) (theirs []byte, err error)

// Join makes an intercommunicator of c's group and the one that its leader meets. refusal fails every member of both.
func (c *Comm) Join(op string, leader int, refusal error, meet Meeting) (*Comm, *fault.Failure) {
	d, failure := c.poll(op, Choice{Theme: uint64(leader) + 1, Err: refusal})
	if failure != nil {
		if leader == c.rank && meet != nil {
			_, _ = meet(fault.Pack(nil, failure.Err)) // only so that the other group does not wait for us
		}
		return nil, failure
	}
	ours := d.elect(nil, c, 0, len(c.all))
	var roster []byte
	var err error
	if leader == c.rank {
		if roster, err = meet(fault.Pack(writeRoster(ours), nil)); err == nil {
			roster, err = fault.Unpack(roster)
		}
	}
	if roster, failure = c.share(op, leader, roster, err); failure != nil {
		d.drop(failure)
		return nil, failure
	}
	theirs, err := readRoster(roster)
	if err == nil && c.groupOf(theirs).Filter(c.Group(), true).Size() > 0 {
		err = errNotDisjoint
	}
	if failure = c.Failure(op, err); failure != nil {
		d.drop(failure)
		return nil, failure
	}
	if theirs[0].peer.before(ours[0].peer) {
		ours, theirs = theirs, ours
	}
	return d.finish(op, slices.Concat(ours, theirs), len(ours))
}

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
	return c.Join(op, leader, nil, func(ours []byte) ([]byte, error) {
		shadow := bridge.hidden()
		send := shadow.Isend(&Transfer{Op: op, Buf: ours, Elem: elem.Byte, Rank: remoteLeader, Tag: tag})
		theirs, failure := shadow.receiveBytes(op, remoteLeader, tag)
		if failure = cmp.Or(failure, WaitAll([]Request{send})); failure != nil {
			return nil, failure.Err
		}
		return theirs, nil
	})
}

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
	d, failure := c.poll(op, choice)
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
