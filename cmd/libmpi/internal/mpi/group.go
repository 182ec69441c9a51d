package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/comm"
)

type group struct {
	*comm.Group
	session *session // nil in the world model
}

func init() { groups.define(MPI_GROUP_EMPTY, &group{Group: new(comm.Group)}) }

// derive returns a handle for members of g's session.
func (g group) derive(members *comm.Group) handle {
	if members.Size() == 0 {
		return MPI_GROUP_EMPTY
	}
	return groups.add(&group{members, g.session})
}

func GroupFree(variable array) {
	if variable.handle() == MPI_GROUP_EMPTY {
		variable.set(MPI_GROUP_NULL)
	} else {
		groups.release(variable, MPI_GROUP_NULL)
	}
}

func GroupSize(g group) int               { return g.Size() }
func GroupRank(g group) int               { return g.Rank() }
func GroupUnion(a, b group) handle        { return a.derive(a.Union(b.Group)) }
func GroupIntersection(a, b group) handle { return a.derive(a.Intersection(b.Group)) }
func GroupDifference(a, b group) handle   { return a.derive(a.Difference(b.Group)) }
func GroupIncl(g group, n int, ranks array) handle {
	return g.derive(got(g.Include(ranks.read(n)...)))
}
func GroupExcl(g group, n int, ranks array) handle {
	return g.derive(got(g.Exclude(ranks.read(n)...)))
}

func GroupRangeIncl(g group, n int, ranges array) handle {
	return g.derive(got(g.Include(expandRanges(g, n, ranges)...)))
}

func GroupRangeExcl(g group, n int, ranges array) handle {
	return g.derive(got(g.Exclude(expandRanges(g, n, ranges)...)))
}

func expandRanges(g group, n int, ranges array) (ranks []int) {
	seen := make([]bool, g.Size())
	for r := range slices.Chunk(ranges.holding(n).read(3*n), 3) {
		first, last, stride := r[0], r[1], r[2]
		if stride == 0 || (last-first)*stride < 0 {
			raise(MPI_ERR_ARG, "a stride of %d does not lead from %d to %d", stride, first, last)
		}
		for i := range (last-first)/stride + 1 {
			rank := first + i*stride
			if uint(rank) >= uint(len(seen)) || seen[rank] {
				raise(MPI_ERR_ARG, "the ranges give rank %d, which is listed twice or is not in a group of %d", rank, len(seen))
			}
			seen[rank], ranks = true, append(ranks, rank)
		}
	}
	return ranks
}

func GroupTranslateRanks(from group, n int, ranks array, to group, translated array) {
	translated.write(got(from.Translate(ranks.read(n), to.Group)))
}

func GroupCompare(a, b group) int { return compareGroups(a.Group, b.Group) }

func compareGroups(a, b *comm.Group) int {
	switch {
	case a.Equal(b):
		return MPI_IDENT
	case a.Size() == b.Size() && a.Difference(b).Size() == 0:
		return MPI_SIMILAR
	default:
		return MPI_UNEQUAL
	}
}
