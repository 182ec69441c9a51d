package construct

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// These constructors have no parent, so their messages go by the shadow of the world. A name tells apart those that run at once.

func tagOf(name string) int { return int(DigestOf(name) % TagsOfAKind) }

// DigestOf sums up a name that ranks have to agree on.
func DigestOf(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()
}

// FromGroup makes a communicator with a call by its members alone, who are all of the world. It returns nil to any other caller.
func FromGroup(world *engine.Comm, g *Group, name string) (*engine.Comm, *fault.Failure) {
	return createGroup(world, "Comm_create_from_group", g, groupTags+tagOf(name), nil)
}

// FromGroups makes an intercommunicator in the same way. Only the leader's other group and its leader count.
func FromGroups(world *engine.Comm, own *Group, leader int, other *Group, otherLeader int, name string) (*engine.Comm, *fault.Failure) {
	const op = "Intercomm_create_from_groups"
	local, failure := createGroup(world, op, own, groupTags+tagOf(name), nil)
	if local == nil {
		return nil, failure
	}
	defer local.Free() // it fails only once the engine has stopped
	if err := own.checkRank(leader); err != nil || leader != local.Rank() {
		return Join(local, op, leader, err, nil)
	}
	ranks, _, err := other.within(world)
	if err = cmp.Or(err, other.checkRank(otherLeader)); err == nil && slices.Contains(own.peers, other.peers[otherLeader]) {
		err = engine.ErrNotDisjoint
	}
	if err != nil {
		return Join(local, op, leader, err, nil)
	}
	return Join(local, op, leader, nil, &bridgeMeeting{op, world.Shadow(), ranks[otherLeader], leaderTags + tagOf(name)})
}
