package comm_test

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

// works checks that c has these ranks of world, or is nil if the caller is none of them, and that messages and scans run on it.
func works(t *testing.T, c, world *comm.Comm, want ...int) {
	t.Helper()
	if !slices.Contains(want, world.Rank()) {
		check.Equal(t, c, nil)
		return
	}
	check.Equal(t, membersOf(c.Group(), world), want)
	check.Equal(t, want[c.Rank()], world.Rank())
	v, next, previous := []int{world.Rank()}, (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	check.Equal(t, check.Must(comm.Sendrecv(c, v, next, 0, v, comm.AnySource, comm.AnyTag)).Source, previous)
	check.Equal(t, v[0], want[previous])
	check.Equal(t, check.Must(collectives.ScanOne(c, 1, collectives.Sum)), c.Rank()+1)
	barrier(t, c)
	check.OK(t, c.Free())
}

// withAndWithoutSlotTables runs body on shared slots, and again when none are left.
func withAndWithoutSlotTables(t *testing.T, ranks int, body func(*testing.T, *comm.Comm)) {
	t.Run("slots", func(t *testing.T) { commtest.Run(t, ranks, body) })
	t.Run("messages", func(t *testing.T) {
		commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
			if world.Rank() == 0 {
				coll.Limits.SlotTables = 0
			}
			body(t, check.Must(world.Dup()))
		})
	})
}

func TestSplitAndCreate(t *testing.T) {
	withAndWithoutSlotTables(t, 6, func(t *testing.T, world *comm.Comm) {
		r := world.Rank()
		group := func(ranks ...int) *comm.Group { return check.Must(world.Group().Include(ranks...)) }
		halves := [][]int{{4, 2, 0}, {5, 3, 1}}
		works(t, check.Must(world.Dup()), world, 0, 1, 2, 3, 4, 5)
		works(t, check.Must(comm.Self().Dup()), world, r)
		works(t, check.Must(world.Split(r%2, -r)), world, halves[r%2]...)
		works(t, check.Must(world.Split([]int{1 << 40, comm.Undefined}[r%2], 7)), world, 0, 2, 4)
		works(t, check.Must(world.Create(group(5, 1))), world, 5, 1)
		works(t, check.Must(world.Create(group())), world)
		works(t, check.Must(world.Create(group(halves[r%2]...))), world, halves[r%2]...)

		// Only the members call, and a wildcard receive of the user's sees nothing of it.
		wild := comm.Irecv(world, []byte{0}, comm.AnySource, comm.AnyTag)
		if r != 2 {
			works(t, check.Must(world.CreateGroup(group(3, 0, 5), 0)), world, 3, 0, 5)
		}
		barrier(t, world)
		check.Equal(t, wild.Cancel(), true)
	})
}

func TestOneRanksMistakeFailsCreationOnAll(t *testing.T) {
	withAndWithoutSlotTables(t, 3, func(t *testing.T, world *comm.Comm) {
		r, all := world.Rank(), world.Group()
		pair := check.Must(world.Split(r/2, 0))
		check.Is(t, check.Err(world.Split([]int{0, -5, 0}[r], 0)), comm.ErrArg, "rank 1", "-5")
		check.Is(t, check.Err(world.SplitType([]comm.Level{comm.Shared, 9, comm.Shared}[r], 0, nil)), comm.ErrArg)
		check.Is(t, check.Err(world.SplitType([]comm.Level{comm.Shared, comm.Core, comm.Undefined}[r], 0, nil)), comm.ErrMismatch)
		check.Is(t, check.Err(world.Create([]*comm.Group{all, all, nil}[r])), comm.ErrGroup)
		check.Is(t, check.Err(world.Create([]*comm.Group{all, all, comm.Self().Group()}[r])), comm.ErrGroup, "only 2")
		check.Is(t, check.Err(pair.Create(all)), comm.ErrGroup, "not in the communicator")
		check.Is(t, check.Err(world.CreateGroup(all, comm.AnyTag)), comm.ErrTag)
		check.Is(t, check.Err(world.CreateGroup(nil, 0)), comm.ErrGroup)
		check.Is(t, check.Err(world.CreateGroup([]*comm.Group{all, all, check.Must(all.Include(0, 2, 1))}[r], 0)), comm.ErrGroup)
		check.Is(t, check.Err(world.Merge(true)), comm.ErrComm)
		works(t, check.Must(world.Dup()), world, 0, 1, 2)
	})
}

func TestCreationFailsWhenAMemberHasLeft(t *testing.T) {
	withAndWithoutSlotTables(t, 3, func(t *testing.T, world *comm.Comm) {
		if world.Rank() != 2 {
			check.Is(t, check.Err(world.CreateGroup(world.Group(), 0)), comm.ErrPeerGone)
			check.Is(t, check.Err(world.Dup()), comm.ErrPeerGone)
		}
	})
}

func TestSplitTypeFollowsThePlacement(t *testing.T) {
	t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, machinetest.Shape{Packages: 2, Nodes: 2, L3s: 2}.FS()))
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		r := world.Rank()
		works(t, check.Must(world.SplitType(comm.Shared, -r, nil)), world, 3, 2, 1, 0)
		works(t, check.Must(world.SplitType(comm.Package, 0, nil)), world, r&^1, r|1)
		works(t, check.Must(world.SplitType(comm.NUMA, 0, nil)), world, r)
		works(t, check.Must(world.SplitType(comm.L3, 0, nil)), world) // each rank has two
		works(t, check.Must(world.SplitType([]comm.Level{comm.Shared, comm.Undefined}[r%2], 0, nil)), world, 0, 2)
	})
}

func TestFreeLetsRequestsFinish(t *testing.T) {
	withAndWithoutSlotTables(t, 2, func(t *testing.T, world *comm.Comm) {
		c, peer := check.Must(world.Dup()), 1-world.Rank()
		out, in, sum := slices.Repeat([]int{7}, 1<<16), make([]int, 1<<16), make([]int, 1<<16)
		var reqs []comm.Request
		for turn := range 2 {
			if turn == world.Rank() {
				reqs = append(reqs, comm.Isend(c, out, peer, 0), comm.Irecv(c, in, peer, 0), collectives.Iscan(c, sum, out, collectives.Sum))
				check.OK(t, c.Free())
			}
			barrier(t, world)
		}
		check.OK(t, comm.WaitAll(reqs...))
		check.Equal(t, []int{in[1<<16-1], sum[1<<16-1]}, []int{7, 7 * (world.Rank() + 1)})

		check.Is(t, comm.Send(c, out, peer, 0), comm.ErrComm, "freed")
		check.Is(t, check.Err(c.Dup()), comm.ErrComm, "freed")
		for _, never := range []*comm.Comm{c, nil, new(comm.Comm), comm.Self()} {
			check.Is(t, never.Free(), comm.ErrComm)
		}
	})
}

func TestAFreedCommunicatorLeaksNoMessageAndHangsNoPeer(t *testing.T) {
	withAndWithoutSlotTables(t, 2, func(t *testing.T, world *comm.Comm) {
		c := check.Must(world.Dup())
		if world.Rank() == 0 {
			check.OK(t, comm.Send(c, []int{1}, 1, 0))
			check.Is(t, collectives.Barrier(c), comm.ErrMismatch, "freed")
			check.OK(t, comm.Send(c, make([]int, 1<<18), 1, 0))
		}
		check.OK(t, c.Free())
		next := check.Must(world.Dup())
		_, found, err := comm.Iprobe[int](next, comm.AnySource, comm.AnyTag)
		check.Equal(t, []any{found, err}, []any{false, nil})
	})
}

func TestManyCommunicators(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		check.Is(t, world.Free(), comm.ErrComm)
		memory := func(cycles int) (heap uint64, shared int64) {
			for range cycles {
				c := check.Must(world.Dup())
				barrier(t, c)
				check.OK(t, c.Free())
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats.HeapAlloc, check.SharedMemory(t)
		}
		cycles, many := 100_000, 10_000
		if !check.Long() {
			cycles, many = 3000, 1000
		}
		heap, shared := memory(1000)
		if heapAfter, sharedAfter := memory(cycles); heapAfter > heap+256<<10 || sharedAfter > shared+256<<10 {
			t.Errorf("the heap went from %d to %d bytes, and shared memory from %d to %d", heap, heapAfter, shared, sharedAfter)
		}
		alive := make([]*comm.Comm, many)
		for i := range alive {
			alive[i] = check.Must(world.Dup())
		}
		for _, c := range slices.Backward(alive) {
			works(t, c, world, 0, 1)
		}
	})
}

func TestGoroutinesCreateFromDifferentParentsAtOnce(t *testing.T) {
	withAndWithoutSlotTables(t, 3, func(t *testing.T, world *comm.Comm) {
		var group sync.WaitGroup
		for tag := range 6 {
			parent := check.Must(world.Dup())
			group.Go(func() {
				for range 20 {
					works(t, check.Must(parent.Split(0, -parent.Rank())), world, 2, 1, 0)
					works(t, check.Must(world.CreateGroup(world.Group(), tag)), world, 0, 1, 2)
				}
			})
		}
		group.Wait()
	})
}

func TestRevokeCancelsEveryCallOnEveryRank(t *testing.T) {
	withAndWithoutSlotTables(t, 3, func(t *testing.T, world *comm.Comm) {
		c, long := check.Must(world.Dup()), make([]byte, 1<<20)
		pending := []comm.Request{comm.Irecv(c, []int{0}, comm.AnySource, 1), comm.Isend(c, long, (world.Rank()+1)%3, 2)}
		switch barrier(t, world); world.Rank() {
		case 0:
			c.Revoke()
		case 1:
			check.Is(t, collectives.Barrier(c), comm.ErrCanceled, "rank 0")
		}
		barrier(t, world)
		check.Is(t, comm.Send(c, []int{0}, 0, 0), comm.ErrCanceled, "rank 0 has revoked")
		check.Is(t, check.Err(c.Dup()), comm.ErrCanceled)
		for _, r := range pending {
			check.Is(t, check.Err(r.Wait()), comm.ErrCanceled)
		}
		c.Revoke()
		check.OK(t, c.Free())
	})
}

func TestRevokeOutlivesARevokerWhoseLinkWasFull(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		c, left := check.Must(world.Dup()), check.Must(comm.NewWindow[atomic.Bool](world, 1)).All()
		if world.Rank() == 2 {
			left[2].Store(true) // the library, so that it reads nothing
		}
		switch world.Rank() {
		case 0:
			for !left[2].Load() {
				runtime.Gosched()
			}
			for range 2000 {
				comm.Isend(c, []byte{1}, 2, 0)
			}
			c.Revoke()
			check.OK(t, comm.Finalize())
			left[0].Store(true)
		case 1:
			check.Must(comm.Recv(world, []byte{}, 2, 0))
		case 2:
			for !left[0].Load() {
				runtime.Gosched()
			}
			check.Is(t, check.Err(comm.Recv(c, []byte{}, 1, 0)), comm.ErrCanceled, "rank 0 has revoked")
			check.OK(t, comm.Send(world, []byte{}, 1, 0))
		}
	})
}

func TestRevokeAtAnyStageOfATransferLeavesTheLinkSound(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		outs := [][]byte{make([]byte, 1<<20), check.Must(comm.Alloc[byte](1 << 20))}
		ins := [][]byte{make([]byte, 5<<20), check.Must(comm.Alloc[byte](5 << 20))}
		for round := range 320 {
			c, peer, out, in := check.Must(world.Dup()), 1-world.Rank(), outs[round/80%2], ins[round/160]
			var reqs []comm.Request
			for i, n := range []int{100 << 10, 100 << 10, 1 << 20, 100 << 10, 1 << 20} {
				reqs = append(reqs, comm.Isend(c, out[:n], peer, i), comm.Irecv(c, in[i<<20:][:n], peer, i))
			}
			for range round / 2 % 20 {
				_, _, _ = comm.Iprobe[byte](world, peer, 9)
			}
			if round%2 == world.Rank() {
				c.Revoke()
			}
			if err := comm.WaitAll(reqs...); err != nil {
				check.Is(t, err, comm.ErrCanceled)
			}
			check.Is(t, check.Err(comm.Recv(c, in, peer, 9)), comm.ErrCanceled)
			check.OK(t, c.Free())
			out[len(out)-1] = byte(round)
			check.Must(comm.Sendrecv(world, out, peer, 0, in, peer, 0))
			check.Equal(t, in[len(out)-1], byte(round))
		}
	})
}
