package construct

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Group is an ordered set of processes. It never changes. It converts to comm.Group.
type Group struct {
	peers []*engine.Peer
	me    *engine.Peer
}

// ErrNilGroup refuses a nil group.
var ErrNilGroup = fault.New(fault.Group, "the group is nil")

// GroupOf is the caller's own group in c.
func GroupOf(c *engine.Comm) *Group {
	own, _ := groupsOf(c)
	return own
}

// RemoteGroupOf is the group that the ranks of c's calls refer to.
func RemoteGroupOf(c *engine.Comm) *Group {
	_, others := groupsOf(c)
	return others
}

func groupsOf(c *engine.Comm) (own, others *Group) {
	own, others = new(Group), new(Group)
	m := c.Membership()
	if own.peers, others.peers = m.Groups(); len(m.Peers) > 0 {
		own.me, others.me = m.Peers[m.Index], m.Peers[m.Index]
	}
	return own, others
}

// Size is the number of members.
func (g *Group) Size() int { return len(g.peers) }

// Rank is the caller's, or sentinel.Undefined.
func (g *Group) Rank() int {
	if rank := slices.Index(g.peers, g.me); rank >= 0 {
		return rank
	}
	return sentinel.Undefined
}

func (g *Group) ranks() map[*engine.Peer]int {
	ranks := make(map[*engine.Peer]int, len(g.peers))
	for rank, p := range g.peers {
		ranks[p] = rank
	}
	return ranks
}

func (g *Group) checkRank(rank int) error {
	if uint(rank) >= uint(len(g.peers)) {
		return fault.New(fault.Rank, "no such rank as %d in a group of %d", rank, len(g.peers))
	}
	return nil
}

// Include returns the given members, in the order given.
func (g *Group) Include(ranks []int) (*Group, error) {
	included, seen := &Group{me: g.me}, make([]bool, len(g.peers))
	for _, rank := range ranks {
		if err := g.checkRank(rank); err != nil {
			return nil, err
		}
		if seen[rank] {
			return nil, fault.New(fault.Rank, "rank %d is listed twice", rank)
		}
		seen[rank], included.peers = true, append(included.peers, g.peers[rank])
	}
	return included, nil
}

// Filter keeps, in order, the members that other has, or those that it has not.
func (g *Group) Filter(other *Group, has bool) *Group {
	ranks := other.ranks()
	return &Group{me: g.me, peers: slices.DeleteFunc(slices.Clone(g.peers), func(p *engine.Peer) bool {
		_, found := ranks[p]
		return found != has
	})}
}

// Union is g, and then the members that only other has.
func (g *Group) Union(other *Group) *Group {
	return &Group{me: cmp.Or(g.me, other.me), peers: slices.Concat(g.peers, other.Filter(g, false).peers)}
}

// Translate returns the rank in to of each of the given members.
func (g *Group) Translate(ranks []int, to *Group) ([]int, error) {
	translated, theirs := make([]int, len(ranks)), to.ranks()
	for i, rank := range ranks {
		if rank == sentinel.ProcNull {
			translated[i] = rank
		} else if err := g.checkRank(rank); err != nil {
			return nil, err
		} else if rank, found := theirs[g.peers[rank]]; found {
			translated[i] = rank
		} else {
			translated[i] = sentinel.Undefined
		}
	}
	return translated, nil
}

// Equal means the same members in the same order.
func (g *Group) Equal(other *Group) bool { return slices.Equal(g.peers, other.peers) }

// within returns the rank in c of each member of g, and a digest of those.
func (g *Group) within(c *engine.Comm) (ranks []int, digest uint64, err error) {
	if g == nil {
		return nil, 0, ErrNilGroup
	}
	ours, hash := GroupOf(c).ranks(), fnv.New64a()
	for i, p := range g.peers {
		rank, found := ours[p]
		if !found {
			return nil, 0, fault.New(fault.Group, "member %d of the group is not in the communicator", i)
		}
		ranks = append(ranks, rank)
		hash.Write(binary.AppendUvarint(nil, uint64(rank)))
	}
	return ranks, hash.Sum64(), nil
}
