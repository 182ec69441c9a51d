package comm_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/observe/stall"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/testing/check"
)

type guarded struct {
	mu    comm.Mutex
	count int
}

func newGuarded(world *comm.Comm) (*comm.Window[guarded], *guarded) {
	window := check.Must(comm.NewWindow[guarded](world, 1))
	return window, &window.All()[0]
}

func TestAMutexExcludesTheGoroutinesOfAllRanks(t *testing.T) {
	const ranks, goroutines, rounds = 3, 4, 500
	commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
		window, g := newGuarded(world)
		own := 0 // which the race detector can see
		var all sync.WaitGroup
		for range goroutines {
			all.Go(func() {
				for round := range rounds {
					if err := g.mu.Lock(); err != nil {
						t.Error(err)
					}
					seen := g.count
					if round%100 == 0 {
						time.Sleep(3 * time.Millisecond) // so that the others go to sleep
					}
					g.count, own = seen+1, own+1
					g.mu.Unlock()
				}
			})
		}
		all.Wait()
		check.OK(t, window.Fence())
		check.Equal(t, []int{g.count, own}, []int{ranks * goroutines * rounds, goroutines * rounds})
	})
}

func TestOneWaiterTakesOverFromAHolderThatLeaves(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		window, g := newGuarded(world)
		others := check.Must(world.Split(min(world.Rank(), 1), 0))
		if world.Rank() == 0 {
			check.OK(t, errors.Join(g.mu.Lock(), window.Fence()))
			time.Sleep(20 * time.Millisecond)
			return
		}
		check.OK(t, window.Fence())
		err := g.mu.Lock()
		if err != nil {
			check.Is(t, err, comm.ErrPeerGone, "rank 0 left or died")
			g.count++
		}
		g.mu.Unlock()
		check.OK(t, collectives.Barrier(others))
		check.Equal(t, g.count, 1)
	})
}

func TestAWaitForAMutexIsAWaitLikeAnyOther(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		window, g := newGuarded(world)
		if world.Rank() == 0 {
			check.OK(t, errors.Join(g.mu.Lock(), window.Fence(), comm.Ssend(world, make([]int, 1<<18), 1, 0)))
			g.mu.Unlock()
			return
		}
		check.OK(t, window.Fence())
		func() {
			defer func() { check.Equal(t, recover() != nil, true) }()
			g.mu.Unlock()
		}()
		receive := comm.Irecv(world, make([]int, 1<<18), 0, 0)
		check.OK(t, errors.Join(g.mu.Lock(), comm.WaitAll(receive)))

		blocked := make(chan error)
		go func() { blocked <- g.mu.Lock() }()
		for len(process.Engine.Snapshot(time.Minute).Calls) == 0 {
			runtime.Gosched()
		}
		call := process.Engine.Snapshot(time.Minute).Calls[0]
		check.Equal(t, []any{call.Op, call.Kind, call.Peer}, []any{"Lock", stall.Lock, 1})
		check.Is(t, window.Free(), comm.ErrBuffer, "Lock")
		world.Revoke()
		comm.Self().Revoke()
		check.OK(t, comm.Finalize())
		check.Is(t, <-blocked, comm.ErrCanceled, "Finalize")
		check.Is(t, g.mu.Lock(), comm.ErrComm)
		g.mu.Unlock()
	})
}
