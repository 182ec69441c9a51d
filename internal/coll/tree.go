package coll

import (
	"slices"

	"github.com/shmpi/shmpi/internal/coll/transport"
)

// A tree joins the members so that one edge leads into each host, segment, package, NUMA node and L3.
// Member 0 is at the top, and the lowest member of a domain speaks for it. A member keeps only its own edges.
type tree struct {
	position []int32 // of each member, in an order in which every subtree is a range that starts with its top
	parent   int     // -1 at the top
	children []int32
	starts   []int // child i's subtree runs from starts[i] to starts[i+1], counted from this member's position
	size     int   // of this member's subtree
	self     int32
	onward   [][]int32 // the neighbours away from this member, and from each child; made when needed
}

// A domain is where a member runs, from the widest level to the narrowest.
type domain [5]int32

// messageLevels is how many levels only messages cross: hosts, and the segments of one host.
const messageLevels = 2

func (m *Placement) domain() domain {
	return domain{m.Location[0], m.Segment, m.Location[1], m.Location[2], m.Location[3]}
}

// isFlat reports whether a tree would save nothing: no member would speak for another, and none has too many to read.
func isFlat(members []Placement, usesMessages bool) bool {
	if len(members) <= 2 || Limits.Flat {
		return true
	}
	fan, here := Limits.SlotFan, members[0].domain()
	if usesMessages {
		fan = Limits.MessageFan
	}
	if len(members) > fan {
		return false
	}
	if !slices.ContainsFunc(members, func(m Placement) bool { return m.domain() != here }) {
		return true
	}
	seen := map[domain]bool{}
	for _, m := range members {
		seen[m.domain()] = true
	}
	return len(seen) == len(members)
}

// needTree returns the tree, which is made when it is first needed.
func (l *layout) needTree() *tree {
	if l.tree == nil {
		children := make([][]int32, len(l.members))
		l.join(children, l.everyone, 0, slices.ContainsFunc(l.members, func(m Placement) bool { return m.Table.IsZero() }))
		l.tree = &tree{position: make([]int32, len(l.members)), parent: -1, self: int32(l.rank)}
		l.tree.number(children, 0, 0)
	}
	return l.tree
}

// join adds the edges among members that share every level above the given one.
func (l *layout) join(children [][]int32, members []int32, level int, lacksTables bool) {
	leaders := members
	if level < len(domain{}) {
		groups := map[int32][]int32{}
		leaders = nil
		for _, r := range members {
			key := l.members[r].domain()[level]
			if groups[key] = append(groups[key], r); len(groups[key]) == 1 {
				leaders = append(leaders, r)
			}
		}
		for _, group := range groups {
			l.join(children, group, level+1, lacksTables)
		}
	}
	fan := Limits.SlotFan
	if level < messageLevels || lacksTables {
		fan = Limits.MessageFan
	}
	for i, r := range leaders[1:] {
		children[leaders[i/fan]] = append(children[leaders[i/fan]], r)
	}
}

// number gives positions to the subtree of member r, and returns the next free one.
func (tr *tree) number(children [][]int32, r, position int32) int32 {
	tr.position[r] = position
	next := position + 1
	for _, child := range children[r] {
		if child == tr.self {
			tr.parent = int(r)
		}
		if r == tr.self {
			tr.starts = append(tr.starts, int(next-position))
		}
		next = tr.number(children, child, next)
	}
	if r == tr.self {
		tr.children, tr.size = children[r], int(next-position)
		tr.starts, tr.onward = append(tr.starts, tr.size), make([][]int32, 1+len(tr.children))
	}
	return next
}

// below is where the subtree of child i lies among the packed operands of this member's, of n bytes each.
func (tr *tree) below(i, n int) transport.Part {
	return transport.Part{At: tr.starts[i] * n, N: (tr.starts[i+1] - tr.starts[i]) * n}
}

// away returns this member's neighbour towards origin, or -1 if it is the origin, and its other neighbours.
func (tr *tree) away(origin int) (from int, to []int32) {
	at := int(tr.position[origin] - tr.position[tr.self])
	if at < 0 || at >= tr.size || at == 0 && tr.parent < 0 {
		return tr.parent, tr.children
	}
	// Index 0 stands for this member, and i+1 for child i.
	i, exact := slices.BinarySearch(tr.starts, at)
	if exact {
		i++
	}
	if from = -1; i > 0 {
		from = int(tr.children[i-1])
	}
	if tr.onward[i] == nil {
		to = slices.DeleteFunc(slices.Clone(tr.children), func(r int32) bool { return int(r) == from })
		if tr.parent >= 0 {
			to = append(to, int32(tr.parent))
		}
		tr.onward[i] = to
	}
	return from, tr.onward[i]
}

// route returns from whom this member gets a result that starts at origin, or -1, and to whom it passes that on.
func (l *layout) route(c *Call, origin int) (from int, to []int32) {
	root := int(c.header.Root)
	switch {
	case kinds[c.Kind].flow != toRoot:
		return l.needTree().away(origin)
	case root != origin && l.rank == origin:
		return -1, l.only(root)
	case root != origin && l.rank == root:
		return origin, nil
	default:
		return -1, nil
	}
}
