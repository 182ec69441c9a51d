package construct

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// CreateGroup makes a communicator with a call by its members alone. They send their
// splitInfo to the first of them, on the parent's shadow, and it answers with that of all.
func CreateGroup(c *engine.Comm, g *Group, tag int) (*engine.Comm, *fault.Failure) {
	return createGroup(c, "CreateGroup", g, tag%programTags, engine.CheckTag(tag))
}

func createGroup(c *engine.Comm, op string, g *Group, tag int, refusal error) (*engine.Comm, *fault.Failure) {
	if failure := c.UsableIntra(op); failure != nil {
		return nil, failure
	}
	ranks, digest, err := g.within(c)
	if err = cmp.Or(err, refusal); err != nil || !slices.Contains(ranks, c.Rank()) {
		return nil, c.Failure(op, err)
	}
	cr, shadow := begin(c, op, SplitArgs{groupDigest: digest}), c.Shadow()
	var answer []byte
	var failure *fault.Failure
	if ranks[0] == c.Rank() {
		answer = cr.collectAndAnswer(shadow, ranks[1:], tag)
	} else if failure = sendBytes(shadow, op, elem.Bytes([]splitInfo{cr.mine}), ranks[0], tag); failure == nil {
		answer, failure = receiveBytes(shadow, op, ranks[0], tag)
	}
	if failure != nil {
		return nil, cr.abandon(failure)
	}
	data, err := fault.Unpack(answer)
	infos := elem.Slice[splitInfo](data)
	if err != nil || len(infos) != len(ranks) {
		cr.drop()
		return nil, c.Failure(op, cmp.Or(err, engine.ErrGarbled))
	}
	members := make([]engine.Member, len(ranks))
	for i, info := range infos {
		members[i] = engine.Member{Peer: g.peers[i], Address: info.address}
	}
	return cr.open(members, 0)
}

// collectAndAnswer is the first member's part. The answer is from fault.Pack.
func (cr *creation) collectAndAnswer(shadow *engine.Comm, others []int, tag int) (answer []byte) {
	var err error
	infos := []splitInfo{cr.mine}
	for _, rank := range others {
		data, failure := receiveBytes(shadow, cr.op, rank, tag)
		if infos = append(infos, elem.Slice[splitInfo](data)...); failure != nil {
			err = cmp.Or(err, fmt.Errorf("waiting for rank %d: %w", rank, failure.Err))
		} else if infos[len(infos)-1].groupDigest != cr.mine.groupDigest {
			err = cmp.Or(err, fault.New(fault.Group, "ranks %d and %d passed different groups", shadow.Rank(), rank))
		}
	}
	answer = fault.Pack(elem.Bytes(infos), err)
	for _, rank := range others {
		_ = sendBytes(shadow, cr.op, answer, rank, tag) // if the rank has gone since, the new communicator's calls say so
	}
	return answer
}
