package construct

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// SplitArgs are one member's arguments to a call that makes communicators.
type SplitArgs struct {
	Color, Key int
	Digest     uint64 // of further arguments; the members that have one must have the same
	Err        error  // fails every member

	groupSize   int    // how many of this side have this color, if the caller knows
	groupDigest uint64 // of who they are
}

// A splitInfo is SplitArgs as they travel, with the member's address in the new communicator.
type splitInfo struct {
	color, key          int
	digest, groupDigest uint64
	groupSize           int32
	failed              uint32
	address             engine.Address
}

// A creation is one rank's part in making a communicator from a parent.
type creation struct {
	op      string
	parent  *engine.Comm
	members engine.Membership   // of the parent
	pending *engine.PendingComm // nil if this rank is left out
	mine    splitInfo
	infos   []splitInfo // of each of members, once they have been exchanged
}

func begin(parent *engine.Comm, op string, args SplitArgs) *creation {
	cr := &creation{op: op, parent: parent, members: parent.Membership(), mine: splitInfo{
		color: args.Color, key: args.Key, digest: args.Digest, groupDigest: args.groupDigest, groupSize: int32(args.groupSize),
	}}
	if args.Err != nil {
		cr.mine.failed = 1
	} else if args.Color != sentinel.Undefined {
		if cr.pending = parent.Engine().NewPendingComm(); cr.pending != nil {
			cr.mine.address = cr.pending.Address
		}
	}
	return cr
}

// drop ends a creation from which no member gets a communicator.
func (cr *creation) drop() {
	if cr.pending != nil {
		cr.pending.Drop()
	}
}

// abandon ends a creation after a failure that other members may not have met, and returns that.
func (cr *creation) abandon(failure *fault.Failure) *fault.Failure {
	if cr.pending != nil {
		cr.pending.Abandon(failure.Err)
	}
	return failure
}

// open ends a creation with the new communicator. The second group of an intercommunicator starts at split.
func (cr *creation) open(members []engine.Member, split int) (*engine.Comm, *fault.Failure) {
	if cr.pending == nil { // another goroutine has stopped the engine
		return nil, cr.parent.Usable(cr.op)
	}
	made, err := cr.pending.Open(members, split)
	return made, cr.parent.Failure(cr.op, err)
}

// exchangeSplitInfo tells every member the arguments of each. It fails on all or on none, unless the collective itself fails.
func exchangeSplitInfo(c *engine.Comm, op string, args SplitArgs) (cr *creation, failure *fault.Failure) {
	cr = begin(c, op, args)
	if cr.infos, failure = allgather(c, cr.members, op, cr.mine); failure != nil {
		return nil, cr.abandon(failure)
	}
	if first := slices.IndexFunc(cr.infos, func(info splitInfo) bool { return info.failed != 0 }); first >= 0 {
		failure = bcastError(c, op, first, args.Err)
	} else {
		failure = c.Failure(op, cr.mismatch())
	}
	if failure != nil {
		cr.drop()
		return nil, failure
	}
	return cr, nil
}

// mismatch returns what the members' arguments disagree on, if anything.
func (cr *creation) mismatch() error {
	type group struct {
		second bool
		color  int
		digest uint64
	}
	infos, who := cr.infos, cr.parent.Who
	groupOf := func(i int) group { return group{i >= cr.members.Split, infos[i].color, infos[i].groupDigest} }
	first := slices.IndexFunc(infos, func(info splitInfo) bool { return info.digest != 0 })
	sizes := map[group]int32{}
	for i, info := range infos {
		if info.digest != 0 && info.digest != infos[first].digest {
			return fault.New(fault.Mismatch, "%s and %s passed different arguments", who(first), who(i))
		}
		if info.groupSize > 0 {
			sizes[groupOf(i)]++
		}
	}
	for i, info := range infos {
		if info.groupSize > 0 && sizes[groupOf(i)] != info.groupSize {
			return fault.New(fault.Group, "%s passed a group of %d, but only %d of its members passed the same", who(i), info.groupSize, sizes[groupOf(i)])
		}
	}
	return nil
}

// sameColor returns those of the parent's members, from one index up to another, that have this rank's color.
// They are ordered by key, and then by their old rank.
func (cr *creation) sameColor(from, to int) []engine.Member {
	var chosen []int
	for i := from; i < to; i++ {
		if cr.infos[i].color == cr.mine.color {
			chosen = append(chosen, i)
		}
	}
	slices.SortStableFunc(chosen, func(i, j int) int { return cmp.Compare(cr.infos[i].key, cr.infos[j].key) })
	members := make([]engine.Member, len(chosen))
	for rank, i := range chosen {
		members[rank] = engine.Member{Peer: cr.members.Peers[i], Address: cr.infos[i].address}
	}
	return members
}
