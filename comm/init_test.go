package comm_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestCallsOutsideInitAndFinalize(t *testing.T) {
	refused := func(t *testing.T, c *comm.Comm, when string) {
		check.Is(t, comm.Send(c, []int{1}, 0, 0), comm.ErrComm, when)
		check.Is(t, check.Err(comm.Irecv(c, []int{1}, 0, 0).Wait()), comm.ErrComm, when)
		check.Is(t, check.Err(collectives.ScanOne(c, 1, collectives.Sum)), comm.ErrComm, when)
		check.Is(t, comm.Finalize(), comm.ErrComm, when)
	}
	refused(t, comm.Self(), "before Init")
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		check.Is(t, check.Err(comm.Init()), comm.ErrComm, "only once")
		blocked := make(chan error)
		go func() { blocked <- check.Err(comm.Probe[int](world, 0, 5)) }()
		open := []comm.Request{comm.Irecv(world, []int{1}, 0, 0), comm.Issend(world, []int{1}, 0, 1)}
		check.OK(t, comm.Finalize())
		for _, r := range open {
			check.Is(t, check.Err(r.Wait()), comm.ErrCanceled)
		}
		if err := <-blocked; !errors.Is(err, comm.ErrCanceled) { // it may not have started in time
			check.Is(t, err, comm.ErrComm)
		}
		refused(t, world, "after Finalize")
	})
}

func TestWhatARankSentOutlivesIt(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		sizes := []int{0, 100, 4096, 100000}
		if world.Rank() == 0 {
			for _, n := range sizes {
				check.OK(t, comm.Send(world, pattern(n, n), 1, 0))
			}
			comm.Issend(world, []byte{1}, 1, 0) // never completed
			return
		}
		err := check.Err(comm.Recv[byte](world, nil, 0, 1))
		check.Is(t, err, comm.ErrPeerGone, "from rank 0, tag 1")
		opErr, _ := errors.AsType[*comm.OpError](err)
		check.Equal(t, opErr.Peer, 0)
		for _, n := range sizes[:len(sizes)*(2-world.Rank())] {
			got, _, err := comm.RecvAppend(world, []byte{9}, 0, 0)
			check.OK(t, err)
			check.Equal(t, got[1:], pattern(n, n))
		}
		check.Is(t, check.Err(comm.Recv(world, []byte{0}, 0, 0)), comm.ErrPeerGone)
		check.Is(t, check.Err(comm.Probe[byte](world, 0, 0)), comm.ErrPeerGone)
		check.Is(t, comm.Send(world, []byte{0}, 0, 0), comm.ErrPeerGone)
		check.Is(t, check.Err(comm.Sendrecv(world, []byte{0}, 0, 0, []byte{0}, comm.AnySource, 3)), comm.ErrPeerGone)
		check.Is(t, collectives.Barrier(world), comm.ErrPeerGone, "rank 0")
	})
}

func TestAnIdleReceiverDoesNotHoldThePool(t *testing.T) {
	// More idle receivers than it takes to borrow every chunk.
	commtest.Run(t, 20, func(t *testing.T, world *comm.Comm) {
		var gate *os.File
		buf, fd := make([]byte, 128<<10), []int{0, 0}
		if world.Rank() == 0 {
			r, w, _ := os.Pipe()
			defer func() { check.OK(t, w.Close()) }()
			gate, fd = r, []int{os.Getpid(), int(r.Fd())}
			defer func() { check.OK(t, gate.Close()) }()
		}
		check.OK(t, collectives.Scan(world, fd, fd, collectives.Sum))
		if world.Rank() > 1 {
			gate = check.Must(os.Open(fmt.Sprintf("/proc/%d/fd/%d", fd[0], fd[1])))
		}
		barrier(t, world)
		switch world.Rank() {
		case 0:
			for idle := 2; idle < world.Size(); idle++ {
				for range 3 {
					comm.Isend(world, buf, idle, 0)
				}
			}
			check.OK(t, comm.Send(world, pattern(1, 5<<20), 1, 0))
		case 1:
			got, _, err := comm.RecvAppend[byte](world, nil, 0, 0)
			check.OK(t, err)
			check.Equal(t, got, pattern(1, 5<<20))
		default:
			check.Must(io.ReadAll(gate)) // outside the library until rank 0 is done
		}
	})
}

func TestSharesAreEvenAndInOrder(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		const third = math.MaxInt / 3
		for n, bounds := range map[int][]int{-1: {0, 0, 0, 0}, 0: {0, 0, 0, 0}, 2: {0, 1, 2, 2}, 7: {0, 3, 5, 7}, math.MaxInt: {0, third + 1, 2*third + 1, math.MaxInt}} {
			lo, hi := world.Share(n)
			check.Equal(t, []int{lo, hi}, bounds[world.Rank():][:2])
		}
	})
}
