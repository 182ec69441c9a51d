package comm_test

import (
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// joins checks an intercommunicator's groups, and that each rank reaches every rank of the other.
func joins(t *testing.T, c, world *comm.Comm, local, remote []int) {
	t.Helper()
	check.Equal(t, [][]int{membersOf(c.Group(), world), membersOf(c.RemoteGroup(), world)}, [][]int{local, remote})
	check.Equal(t, []int{c.Size(), c.RemoteSize(), local[c.Rank()]}, []int{len(local), len(remote), world.Rank()})
	for rank := range remote {
		check.OK(t, comm.Send(c, []int{world.Rank()}, rank, 0))
	}
	for range remote {
		v := []int{-1}
		status := check.Must(comm.Recv(c, v, comm.AnySource, 0))
		check.Equal(t, v[0], remote[status.Source])
	}
	barrier(t, c)
}

func TestIntercommunicators(t *testing.T) {
	withAndWithoutSlotTables(t, 5, func(t *testing.T, world *comm.Comm) {
		r, side := world.Rank(), world.Rank()%2
		groups := [][]int{{0, 2, 4}, {1, 3}}
		half := check.Must(world.Split(side, 0))
		bridge, remoteLeader := (*comm.Comm)(nil), -7 // these count only at the leaders
		if half.Rank() == 1 {
			bridge, remoteLeader = world, groups[1-side][1]
		}
		c := check.Must(half.CreateInter(1, bridge, remoteLeader, 0))
		check.Equal(t, []any{c.IsInter(), world.IsInter(), world.RemoteSize()}, []any{true, false, 0})
		joins(t, c, world, groups[side], groups[1-side])
		joins(t, check.Must(c.Dup()), world, groups[side], groups[1-side])

		works(t, check.Must(c.Merge(side == 0)), world, 1, 3, 0, 2, 4)
		works(t, check.Must(c.Merge(side == 1)), world, 0, 2, 4, 1, 3)
		works(t, check.Must(c.Merge(true)), world, 0, 2, 4, 1, 3)
		check.Is(t, check.Err(c.Merge(r == 0)), comm.ErrMismatch, "high")

		if pair := check.Must(c.Split(c.Rank(), 0)); r == 4 {
			check.Equal(t, pair, nil) // its color is on one side only
		} else {
			joins(t, pair, world, []int{r}, []int{r ^ 1})
		}
		if pair := check.Must(c.Create(check.Must(c.Group().Include(1)))); c.Rank() == 1 {
			joins(t, pair, world, []int{r}, []int{r ^ 1})
		} else {
			check.Equal(t, pair, nil)
		}
		check.Equal(t, check.Must(c.Create([]*comm.Group{c.Group(), check.Must(c.Group().Include())}[side])), nil)

		check.Is(t, comm.Send(c, []int{0}, c.RemoteSize(), 0), comm.ErrRank)
		check.Is(t, check.Err(collectives.ExscanOne(c, 1, collectives.Sum)), comm.ErrComm)
		check.Is(t, check.Err(c.CreateGroup(c.Group(), 0)), comm.ErrComm)
		check.Is(t, check.Err(c.CreateInter(0, world, 0, 0)), comm.ErrComm)
		barrier(t, c)
	})
}

func TestCreateInterFailsInBothGroups(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		r := world.Rank()
		half, other := check.Must(world.Split(r%2, 0)), 1-r%2
		check.Is(t, check.Err(half.CreateInter([]int{0, 0, 0, 2}[r], world, other, 0)), comm.ErrRank)
		check.Is(t, check.Err(half.CreateInter(0, nil, other, 0)), comm.ErrComm)
		check.Is(t, check.Err(half.CreateInter(0, world, comm.AnySource, 0)), comm.ErrRank)
		check.Is(t, check.Err(half.CreateInter(0, world, other, comm.AnyTag)), comm.ErrTag)
		check.Is(t, check.Err(world.CreateInter(0, world, 1, 0)), comm.ErrGroup)
	})
}

func TestAWildcardReceiveFailsOnceTheOtherGroupHasLeft(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		side := min(world.Rank(), 1)
		c := check.Must(check.Must(world.Split(side, 0)).CreateInter(0, world, 1-side, 0))
		if side == 1 {
			check.OK(t, comm.Send(c, []int{1}, 0, 0))
			return
		}
		for range 2 {
			check.Must(comm.Recv(c, []int{0}, comm.AnySource, 0))
		}
		check.Is(t, check.Err(comm.Recv(c, []int{0}, comm.AnySource, 0)), comm.ErrPeerGone)
	})
}
