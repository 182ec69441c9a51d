package coll

import (
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// A layout is who the members of a team are, and where they run. It says who gives data to whom in a call.
type layout struct {
	rank     int
	everyone []int32 // 0, 1, 2, ...: sets of members are slices, and ranges are slices of this

	inter       bool
	own, remote []int32 // the groups of an intercommunicator
	routes      *topo.Routes
	neighbours  struct{ in, out []int32 }

	members       []Placement
	crowded       bool    // some member takes turns on its CPU
	mates         []int32 // those that take turns with this one
	flat          bool    // a tree would save nothing
	tree          *tree   // nil until first needed
	longestDirect int64   // -1 if the direct algorithm cannot be used
}

func newLayout(members []Placement, rank, split int, usesMessages bool) layout {
	l := layout{rank: rank, members: members, everyone: make([]int32, len(members)), inter: split > 0, longestDirect: -1}
	me := &members[rank]
	for r, m := range members {
		l.everyone[r], l.crowded = int32(r), l.crowded || m.Crowded
		if me.Crowded && me.Core >= 0 && m.Core == me.Core && r != rank {
			l.mates = append(l.mates, int32(r))
		}
	}
	if l.own, l.remote = l.everyone[split:], l.everyone[:split]; rank < split {
		l.own, l.remote = l.remote, l.own
	}
	if l.flat = isFlat(members, usesMessages); l.flat && !usesMessages {
		l.longestDirect = int64(min(Limits.Direct, max(Limits.FlatReduce/max(len(members)-1, 1), transport.InlineSize)))
	}
	return l
}

func (l *layout) size() int { return len(l.everyone) }

// only is the set of one member.
func (l *layout) only(member int) []int32 { return l.everyone[member:][:1] }

// isAlone reports whether the readers are nobody but this member.
func (l *layout) isAlone(readers []int32) bool {
	return len(readers) == 0 || len(readers) == 1 && int(readers[0]) == l.rank
}

// across reports whether a call's data passes between the two groups of an intercommunicator.
func (l *layout) across(c *Call) bool { return l.inter && crossesGroups(c.Kind, c.Mode) }

func crossesGroups(kind Kind, mode Mode) bool { return mode != Creating && kind != Barrier }

// others are the members that a call's ranks and blocks refer to.
func (l *layout) others(c *Call) []int32 {
	if l.across(c) {
		return l.remote
	}
	return l.everyone
}

// partners returns the members whose data this one takes, in the order of the
// call's blocks, and those that take its data. Either may include this member.
func (l *layout) partners(c *Call) (sources, readers []int32) {
	others := l.others(c)
	switch flow := kinds[c.Kind].flow; flow {
	case amongAll:
		return others, others
	case upwards:
		if c.Kind == Exscan {
			return others[:l.rank], others[l.rank+1:]
		}
		return others[:l.rank+1], others[l.rank+1:]
	case amongNeighbours:
		return l.neighbours.in, l.neighbours.out
	case toRoot, fromRoot:
		var root, leaves []int32
		if r := int(c.header.Root); r == l.rank {
			leaves = others
		}
		if r := int(c.header.Root); r >= 0 && c.Root != sentinel.Root {
			root = l.only(r)
		}
		if flow == toRoot {
			return leaves, root
		}
		return root, leaves
	default:
		panic("coll: a flow has no partners")
	}
}

func (l *layout) setRoutes(routes *topo.Routes) {
	// ProcNull becomes this member, which algorithms never wait for.
	member := func(rank int) int32 {
		if rank == sentinel.ProcNull {
			return int32(l.rank)
		}
		return int32(rank)
	}
	l.routes = routes
	for _, source := range routes.In {
		l.neighbours.in = append(l.neighbours.in, member(source.Rank))
	}
	for _, rank := range routes.Out {
		l.neighbours.out = append(l.neighbours.out, member(rank))
	}
}

// blockIndex is the index, among the blocks of source i, of the one for this member. It is negative if that source is ProcNull.
func (l *layout) blockIndex(c *Call, i int) int {
	switch {
	case kinds[c.Kind].flow == amongNeighbours:
		if l.routes.In[i].Rank == sentinel.ProcNull {
			return -1
		}
		return l.routes.In[i].Block
	case l.across(c):
		return l.rank - int(l.own[0])
	default:
		return l.rank
	}
}
