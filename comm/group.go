package comm

import "github.com/shmpi/shmpi/internal/construct"

// A Group is an ordered set of processes, which may be of several jobs. It never changes, and all its calls are local.
type Group construct.Group

func (g *Group) inner() *construct.Group { return (*construct.Group)(g) }

// Group is the ranks of c, or those on the caller's side of an intercommunicator.
func (c *Comm) Group() *Group { return (*Group)(construct.GroupOf(c.inner())) }

// Size is the number of members.
func (g *Group) Size() int { return g.inner().Size() }

// Rank is the caller's number in g, or [Undefined] if it is no member.
func (g *Group) Rank() int { return g.inner().Rank() }

// Include returns the given members, in the order given. A rank out of range or listed twice is [ErrRank].
func (g *Group) Include(ranks ...int) (*Group, error) { return g.include("Include", ranks) }

func (g *Group) include(op string, ranks []int) (*Group, error) {
	if g == nil {
		return nil, localError(op, construct.ErrNilGroup)
	}
	included, err := g.inner().Include(ranks)
	return (*Group)(included), localError(op, err)
}

// Exclude returns all but the given members, in their old order.
func (g *Group) Exclude(ranks ...int) (*Group, error) {
	excluded, err := g.include("Exclude", ranks)
	if err != nil {
		return nil, err
	}
	return g.Difference(excluded), nil
}

// Union is the members of g, and then those that only other has.
func (g *Group) Union(other *Group) *Group { return (*Group)(g.inner().Union(other.inner())) }

// Intersection is the members of g that other has too, in g's order.
func (g *Group) Intersection(other *Group) *Group {
	return (*Group)(g.inner().Filter(other.inner(), true))
}

// Difference is the members of g that other has not, in g's order.
func (g *Group) Difference(other *Group) *Group {
	return (*Group)(g.inner().Filter(other.inner(), false))
}

// Translate gives the number in to of each of the ranks of g: [Undefined] for one that to does not have,
// and [ProcNull] for ProcNull.
func (g *Group) Translate(ranks []int, to *Group) ([]int, error) {
	if g == nil || to == nil {
		return nil, localError("Translate", construct.ErrNilGroup)
	}
	translated, err := g.inner().Translate(ranks, to.inner())
	return translated, localError("Translate", err)
}

// Equal reports whether the groups have the same members in the same order.
func (g *Group) Equal(other *Group) bool { return g.inner().Equal(other.inner()) }
