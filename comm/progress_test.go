package comm_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/check"
	"github.com/shmpi/shmpi/internal/cma"
)

// whileSenderIsAway has rank 0 start sends, and stay outside the library until rank 1 has returned from receive.
func whileSenderIsAway(t *testing.T, world *comm.Comm, send func() []comm.Request, receive func()) {
	t.Helper()
	received := make(chan os.Signal, 1)
	signal.Notify(received, syscall.SIGUSR1)
	sender := []int{os.Getpid()}
	check.OK(t, collectives.Bcast(world, sender, 0))
	if world.Rank() == 1 {
		receive()
		check.OK(t, syscall.Kill(sender[0], syscall.SIGUSR1))
		return
	}
	requests := send()
	select {
	case <-received:
	case <-time.After(time.Minute):
		t.Fatal("the receive waits for the sender's next call")
	}
	check.OK(t, comm.WaitAll(requests...))
}

var (
	probeLease cma.Lease
	probeByte  = []byte{1}
)

func needCrossMemoryCalls(t *testing.T, world *comm.Comm) {
	handle := []cma.Handle{probeLease.Grant(probeByte)}
	check.OK(t, collectives.Bcast(world, handle, 0))
	barrier(t, world)
	if !check.Must(collectives.AllreduceOne(world, handle[0].Read(make([]byte, 1), 0), collectives.And)) {
		t.Skip("the kernel refuses process_vm_readv")
	}
}

func TestLongMessagesArriveWhileTheirSenderIsAway(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		needCrossMemoryCalls(t, world)
		lengths := []int{1, 100, 256<<10 + 1, 3<<20 + 5}
		send := func() (requests []comm.Request) {
			for tag, n := range lengths {
				requests = append(requests, comm.Issend(world, pattern(tag, n), 1, tag))
			}
			return requests
		}
		for _, polls := range []bool{false, true} {
			whileSenderIsAway(t, world, send, func() {
				for tag := len(lengths) - 1; tag > 0; tag-- {
					got := make([]byte, lengths[tag]+1)
					r := comm.Irecv(world, got, 0, tag)
					for polls && !done(t, r) {
					}
					check.Must(r.Wait())
					check.Equal(t, bytes.Equal(got, append(pattern(tag, lengths[tag]), 0)), true)
				}
				check.Is(t, check.Err(comm.Recv[byte](world, nil, 0, 0)), comm.ErrTruncated)
			})
		}
	})
}

func TestSendsThatNeedTheirSenderArriveWhileItIsAway(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const n = 1 << 20
		plain, shared := make([]byte, n), check.Must(comm.Alloc[byte](n))
		for _, c := range []struct {
			out, in []byte
			count   int
		}{{plain[:8], plain[:8], 2000}, {plain[:100<<10], plain[:100<<10], 20}, {shared, plain, 1}, {plain, shared, 1}, {shared, shared, 1}} {
			want := pattern(c.count, len(c.out))
			whileSenderIsAway(t, world, func() (requests []comm.Request) {
				copy(c.out, want)
				for range c.count {
					requests = append(requests, comm.Isend(world, c.out, 1, 0))
				}
				return requests
			}, func() {
				time.Sleep(10 * time.Millisecond) // lets the link fill up
				for range c.count {
					clear(c.in)
					check.Must(comm.Recv(world, c.in, 0, 0))
					check.Equal(t, bytes.Equal(c.in, want), true)
				}
			})
		}
	})
}

// The sender comes and goes, so the stream and the pull meet anywhere, and it overwrites each buffer as soon as it may.
func TestAStreamAndAPullShareAMessage(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		lengths, pauses := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(3, 4))
		source, buf := pattern(0, 5<<20), make([]byte, 4<<20)
		for i := range 150 {
			want := source[i:][:256<<10+lengths.IntN(3<<20)]
			if world.Rank() == 1 {
				check.Equal(t, bytes.Equal(buf[:check.Must(comm.Recv(world, buf, 0, 0)).Count], want), true)
				continue
			}
			for r := comm.Isend(world, buf[:copy(buf, want)], 1, 0); !done(t, r); {
				for until := time.Now().Add(time.Duration(pauses.IntN(300)) * time.Microsecond); time.Now().Before(until); {
				}
			}
			clear(buf)
		}
	})
}
