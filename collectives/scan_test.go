package collectives_test

import (
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestSingleValues(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		check.Equal(t, check.Must(collectives.ScanOne(world, world.Rank()+1, collectives.Sum)), []int{1, 3, 6, 10}[world.Rank()])
		check.Equal(t, check.Must(collectives.ExscanOne(world, world.Rank()+2, collectives.Prod)), []int{0, 2, 6, 24}[world.Rank()])
	})
}

func TestAnEarlyRankRunsAheadOfItsSlots(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		for i := range 3000 {
			v := slices.Repeat([]int{i}, 1+i%40)
			check.OK(t, collectives.Scan(world, v, v, collectives.Sum))
			check.Equal(t, v[len(v)-1], i*(world.Rank()+1))
		}
	})
}

func TestManyRanksTouchLittleMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("starts 256 processes")
	}
	commtest.Run(t, 256, func(t *testing.T, world *comm.Comm) {
		check.Equal(t, check.Must(collectives.ScanOne(world, 1, collectives.Sum)), world.Rank()+1)
		v := slices.Repeat([]int{1}, 1<<17)
		check.OK(t, collectives.Scan(world, v, v, collectives.Sum))
		check.Equal(t, v[len(v)-1], world.Rank()+1)
		check.OK(t, collectives.Barrier(world))
		if world.Rank() == 0 && check.SharedMemory(t) > 256<<20 {
			t.Errorf("%d KiB for each rank", check.SharedMemory(t)>>18)
		}
	})
}
