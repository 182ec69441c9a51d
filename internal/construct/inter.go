package construct

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// CreateInter joins c's group and another, whose leaders meet on bridge.
func CreateInter(c *engine.Comm, leader int, bridge *engine.Comm, remoteLeader, tag int) (*engine.Comm, *fault.Failure) {
	const op = "CreateInter"
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	own := GroupOf(c)
	if err := own.checkRank(leader); err != nil || leader != c.Rank() {
		return Join(c, op, leader, err, nil)
	}
	if failure := bridge.Usable(op); failure != nil {
		return Join(c, op, leader, failure.Err, nil)
	}
	reachable := RemoteGroupOf(bridge)
	err := cmp.Or(reachable.checkRank(remoteLeader), engine.CheckTag(tag))
	if err == nil && slices.Contains(own.peers, reachable.peers[remoteLeader]) {
		err = engine.ErrNotDisjoint
	}
	if err != nil {
		return Join(c, op, leader, err, nil)
	}
	return Join(c, op, leader, nil, &bridgeMeeting{op, bridge.Shadow(), remoteLeader, tag % programTags})
}

// A bridgeMeeting is held on a communicator that the two leaders have already.
type bridgeMeeting struct {
	op        string
	shadow    *engine.Comm
	rank, tag int
}

func (m *bridgeMeeting) Swap(ours []byte) ([]byte, error) {
	send := m.shadow.Isend(&engine.Transfer{Op: m.op, Buf: ours, Elem: elem.Byte, Rank: m.rank, Tag: m.tag})
	theirs, failure := receiveBytes(m.shadow, m.op, m.rank, m.tag)
	_, sendFailure := send.Wait(context.Background())
	if failure = cmp.Or(failure, sendFailure); failure != nil {
		return nil, failure.Err
	}
	return theirs, nil
}

func (m *bridgeMeeting) Interrupt()          {} // its Swap runs on the caller's goroutine
func (m *bridgeMeeting) Begun() bool         { return true }
func (m *bridgeMeeting) LocalIP() netip.Addr { return netip.Addr{} }

// ErrNotInter refuses a call that only an intercommunicator has.
var ErrNotInter = fault.New(fault.Comm, "the communicator has only one group")

// Merge makes one group of an intercommunicator's two. The one that passes high goes last.
func Merge(c *engine.Comm, high bool) (*engine.Comm, *fault.Failure) {
	const op = "Merge"
	if failure := c.Usable(op); failure != nil {
		return nil, failure
	}
	if !c.IsInter() {
		return nil, c.Failure(op, ErrNotInter)
	}
	var args SplitArgs
	if high {
		args.Key = 1
	}
	cr, failure := exchangeSplitInfo(c, op, args)
	if failure != nil {
		return nil, failure
	}
	for i := 1; i < len(cr.infos); i++ {
		if i != cr.members.Split && cr.infos[i].key != cr.infos[i-1].key {
			cr.drop()
			return nil, c.Failure(op, fault.New(fault.Mismatch, "%s and %s differ in high", c.Who(i-1), c.Who(i)))
		}
	}
	return cr.open(cr.sameColor(0, len(cr.infos)), 0)
}
