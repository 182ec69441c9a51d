package comm_test

import (
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// membersOf lists g by the ranks of world.
func membersOf(g *comm.Group, world *comm.Comm) []int {
	ranks := make([]int, g.Size())
	for i := range ranks {
		ranks[i] = i
	}
	return check.Must(g.Translate(ranks, world.Group()))
}

func TestGroups(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		all := world.Group()
		a, b := check.Must(all.Include(3, 1, 0)), check.Must(all.Include(0, 2, 3))
		check.Equal(t, membersOf(a.Union(b), world), []int{3, 1, 0, 2})
		check.Equal(t, membersOf(a.Intersection(b), world), []int{3, 0})
		check.Equal(t, membersOf(a.Difference(b), world), []int{1})
		check.Equal(t, membersOf(check.Must(a.Exclude(1)), world), []int{3, 0})
		check.Equal(t, a.Rank(), []int{2, 1, comm.Undefined, 0}[world.Rank()])
		check.Equal(t, check.Must(a.Translate([]int{0, 1, comm.ProcNull}, b)), []int{2, comm.Undefined, comm.ProcNull})

		none := check.Must(all.Include())
		check.Equal(t, []int{none.Size(), none.Rank()}, []int{0, comm.Undefined})
		check.Equal(t, none.Union(all).Rank(), world.Rank())
		check.Equal(t, []bool{none.Equal(a.Difference(a)), a.Equal(check.Must(a.Exclude())), a.Union(b).Equal(all)}, []bool{true, true, false})

		for _, bad := range [][]int{{4}, {-1}, {comm.ProcNull}, {1, 1}} {
			check.Is(t, check.Err(all.Include(bad...)), comm.ErrRank)
			check.Is(t, check.Err(all.Exclude(bad...)), comm.ErrRank)
		}
		check.Is(t, check.Err(a.Translate([]int{3}, b)), comm.ErrRank)
		check.Is(t, check.Err(a.Translate(nil, nil)), comm.ErrGroup)
		check.Is(t, check.Err((*comm.Group)(nil).Exclude()), comm.ErrGroup)
	})
}
