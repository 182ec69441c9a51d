package comm_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestACrowdedPairUsesAnIdleCPUWhileItTalks(t *testing.T) {
	commtest.Run(t, min(2*runtime.NumCPU(), 64), func(t *testing.T, world *comm.Comm) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		home, cpus := check.Must(affinity.Mask()), make([]int, world.Size())
		check.OK(t, collectives.Allgather(world, cpus, home[:1]))
		mate := slices.Index(cpus[1:], cpus[0]) + 1
		if mate == 0 || slices.Min(cpus) == slices.Max(cpus) {
			t.Skip("needs ranks that share a CPU, and another CPU")
		}
		deadline := time.Now().Add(time.Minute)
		// repeat goes on until the mate's mask has so many CPUs.
		repeat := func(cpus int, step func(reached []bool)) {
			for reached := []bool{false}; !reached[0]; step(reached) {
				if time.Now().After(deadline) {
					t.Fatalf("rank %d never had %d CPUs", mate, cpus)
				}
				reached[0] = len(check.Must(affinity.Mask())) == cpus
			}
		}
		if me := world.Rank(); me == 0 || me == mate {
			repeat(2, func(reached []bool) {
				if me == 0 {
					check.OK(t, comm.Send(world, []bool{}, mate, 0))
					check.Must(comm.Recv(world, reached, mate, 0))
				} else {
					check.Must(comm.Recv(world, []bool{}, 0, 0))
					check.OK(t, comm.Send(world, reached, 0, 0))
				}
			})
		}
		repeat(1, func(reached []bool) {
			barrier(t, world)
			check.OK(t, collectives.Bcast(world, reached, mate))
		})
		check.Equal(t, check.Must(affinity.Mask()), home)
	})
}
