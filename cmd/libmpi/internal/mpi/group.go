package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/comm"
)

func init() { groups.define(MPI_GROUP_EMPTY, new(comm.Group)) }

func newGroup(g *comm.Group) handle {
	if g.Size() == 0 {
		return MPI_GROUP_EMPTY
	}
	return groups.add(g)
}

func GroupFree(variable array) {
	if variable.handle() == MPI_GROUP_EMPTY {
		variable.set(MPI_GROUP_NULL)
	} else {
		groups.release(variable, MPI_GROUP_NULL)
	}
}

func GroupSize(g *comm.Group) int               { return g.Size() }
func GroupRank(g *comm.Group) int               { return g.Rank() }
func GroupUnion(a, b *comm.Group) handle        { return newGroup(a.Union(b)) }
func GroupIntersection(a, b *comm.Group) handle { return newGroup(a.Intersection(b)) }
func GroupDifference(a, b *comm.Group) handle   { return newGroup(a.Difference(b)) }
func GroupIncl(g *comm.Group, n int, ranks array) handle {
	return newGroup(got(g.Include(ranks.read(n)...)))
}
func GroupExcl(g *comm.Group, n int, ranks array) handle {
	return newGroup(got(g.Exclude(ranks.read(n)...)))
}

func GroupRangeIncl(g *comm.Group, n int, ranges array) handle {
	return newGroup(got(g.Include(expandRanges(g, n, ranges)...)))
}

func GroupRangeExcl(g *comm.Group, n int, ranges array) handle {
	return newGroup(got(g.Exclude(expandRanges(g, n, ranges)...)))
}

func expandRanges(g *comm.Group, n int, ranges array) (ranks []int) {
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

func GroupTranslateRanks(from *comm.Group, n int, ranks array, to *comm.Group, translated array) {
	translated.write(got(from.Translate(ranks.read(n), to)))
}

func GroupCompare(a, b *comm.Group) int {
	switch {
	case a.Equal(b):
		return MPI_IDENT
	case a.Size() == b.Size() && a.Difference(b).Size() == 0:
		return MPI_SIMILAR
	default:
		return MPI_UNEQUAL
	}
}
