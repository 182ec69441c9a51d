package coll

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// across reports whether a call's data passes between the two groups of an intercommunicator.
func (t *Team) across(c *Call) bool { return t.inter && c.Mode != Creating && c.Kind != Barrier }

// others are the members that a call's ranks and blocks refer to.
func (t *Team) others(c *Call) []int32 {
	if t.across(c) {
		return t.remote
	}
	return t.everyone
}

// uniform reports whether all members of the current call have one length in their headers.
func (t *Team) uniform() bool {
	k := &kinds[t.header.kind]
	return !k.varied && (!t.across(&t.Call) || k.reduces || k.flow != amongAll)
}

// cast returns the members whose data this one takes, in the order of the
// call's blocks, and those that take its data. Either may include this member.
func (t *Team) cast(c *Call) (sources, readers []int32) {
	others := t.others(c)
	switch flow := kinds[c.Kind].flow; flow {
	case amongAll:
		return others, others
	case upwards:
		if c.Kind == Exscan {
			return others[:t.rank], others[t.rank+1:]
		}
		return others[:t.rank+1], others[t.rank+1:]
	case amongNeighbours:
		return t.neighbours.in, t.neighbours.out
	default:
		var root, leaves []int32
		if r := int(c.header.root); r == t.rank {
			leaves = others
		}
		if r := int(c.header.root); r >= 0 && c.Root != sentinel.Root {
			root = t.everyone[r:][:1]
		}
		if flow == toRoot {
			return leaves, root
		}
		return root, leaves
	}
}

// SetRoutes gives the team its neighbours.
func (t *Team) SetRoutes(routes *topo.Routes) {
	// No rank stands as this one, which algorithms never wait for.
	member := func(rank int) int32 {
		if rank == sentinel.ProcNull {
			return int32(t.rank)
		}
		return int32(rank)
	}
	t.routes = routes
	for _, source := range routes.In {
		t.neighbours.in = append(t.neighbours.in, member(source.Rank))
	}
	for _, rank := range routes.Out {
		t.neighbours.out = append(t.neighbours.out, member(rank))
	}
}

// outIndex is the index, among the blocks of source i, of the one for this member. It is negative if there is no such source.
func (t *Team) outIndex(i int) int {
	switch {
	case kinds[t.Call.Kind].flow == amongNeighbours:
		if t.routes.In[i].Rank == sentinel.ProcNull {
			return -1
		}
		return t.routes.In[i].Block
	case t.across(&t.Call):
		return t.rank - int(t.own[0])
	default:
		return t.rank
	}
}

// Who names a member in an error, which other members may repeat.
func (t *Team) Who(r int) string {
	if !t.inter {
		return fmt.Sprintf("rank %d", r)
	}
	if second := int(max(t.own[0], t.remote[0])); r >= second {
		return fmt.Sprintf("rank %d of the second group", r-second)
	}
	return fmt.Sprintf("rank %d of the first group", r)
}
