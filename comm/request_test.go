package comm_test

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/testing/check"
)

var empty = comm.Status{Source: comm.AnySource, Tag: comm.AnyTag}

func done(t *testing.T, r comm.Request) bool {
	t.Helper()
	_, done, err := r.Test()
	check.OK(t, err)
	return done
}

func TestARequestIsInactiveOnceTaken(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		check.Equal(t, check.Must(comm.Request{}.Wait()), empty)
		old := comm.Irecv(world, []int{0}, 0, 0)
		check.OK(t, comm.Send(world, []int{1}, 0, 0))
		check.Equal(t, check.Must(old.Wait()).Count, 1)

		buf := []int{5}
		fresh := comm.Irecv(world, buf, 0, 0) // takes over old's memory
		check.Equal(t, check.Must(old.Wait()), empty)
		check.Equal(t, []bool{old.Cancel(), done(t, old), done(t, fresh), fresh.Cancel(), fresh.Cancel()}, []bool{false, true, false, true, false})
		check.OK(t, comm.Send(world, []int{2}, 0, 0))
		check.Is(t, check.Err(fresh.Wait()), comm.ErrCanceled)
		check.Equal(t, buf, []int{5})
		i, status, err := comm.WaitAny(old, fresh, comm.Request{})
		check.Equal(t, []any{i, status, err}, []any{comm.Undefined, empty, nil})
	})
}

func TestWaitAllFinishesEveryRequestAndGivesTheFirstError(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		got := []int{0}
		check.Is(t, comm.WaitAll(comm.Isend(world, got, 0, -9), comm.Irecv(world, got, 0, 0),
			comm.Isend(world, got, 9, 0), comm.Issend(world, []int{3}, 0, 0)), comm.ErrTag)
		check.Equal(t, got, []int{3})
	})
}

func TestWaitAnyTakesWhatIsDone(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		var reqs []comm.Request
		for tag := range 3 * world.Rank() {
			reqs = append(reqs, comm.Irecv[int](world, nil, 0, tag))
		}
		for _, tag := range []int{2, 0, 1} {
			if world.Rank() == 0 {
				check.OK(t, comm.Send[int](world, nil, 1, tag))
			} else {
				i, status, err := comm.WaitAny(reqs...)
				check.Equal(t, []any{i, status.Tag, err}, []any{tag, tag, nil})
			}
			barrier(t, world)
		}
	})
}

func TestSsendWaitsForItsReceiveAndBlocksNoOther(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		if world.Rank() == 0 {
			r := comm.Issend[byte](world, nil, 1, 0)
			check.OK(t, comm.Ssend[byte](world, nil, 1, 1))
			check.Equal(t, done(t, r), false)
			barrier(t, world)
			check.OK(t, comm.WaitAll(r))
			check.OK(t, comm.Send[byte](world, nil, 1, 2))
			return
		}
		check.Must(comm.Recv[byte](world, nil, 0, 1))
		barrier(t, world)
		r := comm.Irecv[byte](world, nil, 0, 0)
		check.Must(comm.Recv[byte](world, nil, 0, 2))
		check.OK(t, comm.WaitAll(r))
	})
}

func TestWaitContextLeavesTheRequestActive(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		r := comm.Irecv(world, []int{0}, 0, 0)
		var all sync.WaitGroup
		for range 3 { // one sleeps on the bell, and the others on channels
			all.Go(func() { check.Is(t, check.Err(r.WaitContext(ctx)), context.DeadlineExceeded) })
		}
		all.Wait()
		check.OK(t, comm.Send(world, []int{1}, 0, 0))
		check.Equal(t, check.Must(r.Wait()).Count, 1)
	})
}

func TestManyGoroutinesWaitWithoutAThreadEach(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		var all sync.WaitGroup
		for tag := range 1000 {
			all.Go(func() {
				for round := range 3 {
					buf := make([]int, 1+tag*tag%2000)
					buf[0] = tag + round + world.Rank()
					check.Must(comm.Sendrecv(world, buf, 1-world.Rank(), tag, buf, 1-world.Rank(), tag))
					check.Equal(t, buf[0], tag+round+1-world.Rank())
				}
			})
		}
		all.Wait()
		if threads, _ := runtime.ThreadCreateProfile(nil); threads > 100 {
			t.Errorf("%d threads", threads)
		}
	})
}

func TestAReceiveAndCollectivesShareOneCore(t *testing.T) {
	t.Setenv("GOMAXPROCS", "1")
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		const rounds = 300
		var listener sync.WaitGroup
		listener.Go(func() {
			for i := 0; i < rounds; i += 10 {
				got, _, err := comm.RecvAppend[int](world, nil, comm.AnySource, 0)
				check.Equal(t, []any{got, err}, []any{[]int{i}, nil})
			}
		})
		for i := range rounds {
			check.Equal(t, check.Must(collectives.ScanOne(world, i, collectives.Sum)), i*(world.Rank()+1))
			if barrier(t, world); i%10 == 0 {
				check.OK(t, comm.Ssend(world, []int{i}, (world.Rank()+1)%3, 0))
			}
			if i%100 == world.Rank() {
				time.Sleep(5 * time.Millisecond) // long enough for the others to fall asleep
			}
		}
		listener.Wait()
	})
}

func TestPollingLetsAnotherGoroutineSend(t *testing.T) {
	t.Setenv("GOMAXPROCS", "1")
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		r := comm.Irecv[int](world, nil, 0, 0)
		go func() { check.OK(t, comm.Send[int](world, nil, 0, 0)) }()
		for polls := 0; !done(t, r); polls++ {
			if polls > 10000 {
				t.Fatal("the sender never ran")
			}
		}
	})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestDone(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		check.Equal(t, isClosed(comm.Request{}.Done()), true)
		// Nothing but Done advances these.
		const many = 300
		peer, sum := 1-world.Rank(), make([]int, 1<<16)
		requests := []comm.Request{collectives.Iallreduce(world, sum, slices.Repeat([]int{1}, len(sum)), collectives.Sum)}
		for tag := range many {
			requests = append(requests, comm.Irecv(world, []int{0}, peer, tag), comm.Issend(world, []int{0}, peer, many-1-tag))
		}
		var channels []<-chan struct{}
		for _, r := range requests {
			channels = append(channels, r.Done())
		}
		for _, c := range channels {
			<-c
		}
		check.Equal(t, sum[len(sum)-1], 2)
		check.Equal(t, check.Must(requests[1].Wait()), comm.Status{Source: peer, Count: 1})
		check.OK(t, comm.WaitAll(requests...))

		r := comm.Irecv(world, []int{0}, world.Rank(), 0)
		done := r.Done()
		call := process.Engine.Snapshot(time.Minute).Calls[0]
		check.Equal(t, []any{call.Site.Wait, filepath.Base(call.Site.File), call.Slept}, []any{"Done", "request_test.go", false})
		check.Equal(t, []bool{isClosed(done), done == r.Done(), r.Cancel(), isClosed(done)}, []bool{false, true, true, true})
		check.Is(t, comm.WaitAll(r), comm.ErrCanceled)
		done = comm.Irecv(world, []int{0}, world.Rank(), 0).Done()
		check.Equal(t, comm.World(), world)
		check.OK(t, comm.Finalize())
		check.Equal(t, []bool{isClosed(done), comm.World() == nil}, []bool{true, true})
	})
}

func TestWaitAllContextTakesAllResultsOrNone(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		early, late := comm.Irecv(world, []int{0}, 0, 1), comm.Irecv(world, []int{0}, 0, 2)
		check.OK(t, comm.Send(world, []int{1}, 0, 1))
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		check.Is(t, comm.WaitAllContext(ctx, early, late), context.DeadlineExceeded, "tag 2")
		var none context.Context
		check.Is(t, comm.WaitAllContext(none, late), comm.ErrArg)
		check.Is(t, check.Err(late.WaitContext(none)), comm.ErrArg)
		check.Equal(t, check.Must(early.Wait()).Tag, 1)
		check.OK(t, comm.Send(world, []int{1, 2}, 0, 2))
		check.Is(t, comm.WaitAllContext(t.Context(), early, late), comm.ErrTruncated)
		check.OK(t, comm.WaitAllContext(ctx, early, late))
	})
}
