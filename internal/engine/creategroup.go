package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// CreateGroup makes a communicator with a call by its members alone. They send their
// ballots to the first of them, on the shadow, and it answers with all the ballots.
func (c *Comm) CreateGroup(g *Group, tag int) (*Comm, *fault.Failure) {
	const op = "CreateGroup"
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	ranks, digest, err := g.within(c)
	if err == nil {
		err = checkTag(tag)
	}
	if err != nil || !slices.Contains(ranks, c.rank) {
		return nil, c.Failure(op, err)
	}
	d, shadow := c.engine.newDraft(Choice{digest: digest}), c.hidden()
	var answer []byte
	var failure *fault.Failure
	if ranks[0] == c.rank {
		answer = shadow.countBallots(op, d.mine, ranks[1:], tag)
	} else if failure = shadow.sendBytes(op, elem.Bytes([]splitInfo{d.mine}), ranks[0], tag); failure == nil {
		answer, failure = shadow.receiveBytes(op, ranks[0], tag)
	}
	if failure != nil {
		d.drop(failure)
		return nil, failure
	}
	data, err := fault.Unpack(answer)
	if ballots := elem.Slice[splitInfo](data); err == nil && len(ballots) == len(ranks) {
		all := make([]member, len(ranks))
		for i, b := range ballots {
			all[i] = member{peer: c.members[ranks[i]].peer, context: b.context, table: b.seat}
		}
		return d.finish(op, all, 0)
	}
	d.drop(nil)
	return nil, c.Failure(op, cmp.Or(err, errGarbled))
}

func (c *Comm) countBallots(op string, mine splitInfo, others []int, tag int) (answer []byte) {
	var err error
	ballots := []splitInfo{mine}
	for _, rank := range others {
		data, failure := c.receiveBytes(op, rank, tag)
		if ballots = append(ballots, elem.Slice[splitInfo](data)...); failure != nil {
			err = cmp.Or(err, fmt.Errorf("waiting for rank %d: %w", rank, failure.Err))
		} else if ballots[len(ballots)-1].digest != mine.digest {
			err = cmp.Or(err, fault.New(fault.Group, "ranks %d and %d passed different groups", c.rank, rank))
		}
	}
	answer = fault.Pack(elem.Bytes(ballots), err)
	for _, rank := range others {
		_ = c.sendBytes(op, answer, rank, tag) // if the rank has gone since, the new communicator's calls say so
	}
	return answer
}

func (c *Comm) sendBytes(op string, data []byte, to, tag int) *fault.Failure {
	return c.Send(&Transfer{Op: op, Buf: data, Elem: elem.Byte, Rank: to, Tag: tag})
}

func (c *Comm) receiveBytes(op string, from, tag int) ([]byte, *fault.Failure) {
	data, _, failure := c.Recv(&Transfer{Op: op, Elem: elem.Byte, Rank: from, Tag: tag, Appends: true})
	return data, failure
}

// UsableIntra is Usable for a call that an intercommunicator does not have.
func (c *Comm) UsableIntra(op string) *fault.Failure {
	if failure := c.Usable(op); failure != nil || !c.IsInter() {
		return failure
	}
	return c.Failure(op, fault.New(fault.Comm, "an intercommunicator does not have this call"))
}
