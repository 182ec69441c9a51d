package comm_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/sys/cma"
	"github.com/shmpi/shmpi/internal/testing/check"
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

func TestASendArrivesWhateverItsReceiverDoesFirst(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const n, elsewhere = 1 << 20, 1
		var others []comm.Request
		send := func() []comm.Request { return []comm.Request{comm.Isend(world, pattern(1, n), 1, 0)} }
		receive := func(buffer func() []byte) func() {
			return func() {
				check.Must(comm.Probe[byte](world, 0, 0))
				got := buffer()
				check.Must(comm.Recv(world, got, 0, 0))
				check.Equal(t, bytes.Equal(got, pattern(1, n)), true)
			}
		}
		var sleeper sync.WaitGroup
		whileSenderIsAway(t, world, send, receive(func() []byte {
			sleeper.Go(func() { check.Must(comm.Recv[byte](comm.Self(), nil, 0, 0)) })
			time.Sleep(10 * time.Millisecond)
			return make([]byte, n)
		}))
		if world.Rank() == 1 {
			check.OK(t, comm.Send[byte](comm.Self(), nil, 0, 0))
			sleeper.Wait()
		}
		whileSenderIsAway(t, world, send, receive(func() []byte { return check.Must(comm.Alloc[byte](n)) }))
		whileSenderIsAway(t, world, send, receive(func() []byte {
			for range 5 { // the grant has to queue behind these
				others = append(others, comm.Isend(world, make([]byte, 200<<10), 0, elsewhere))
			}
			return make([]byte, n)
		}))
		barrier(t, world)
		check.OK(t, comm.WaitAll(others...))
	})
}

func TestAPulledMessageOutlivesItsSender(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const n = 300 << 10
		var r comm.Request
		got := make([]byte, n)
		whileSenderIsAway(t, world, func() []comm.Request { return []comm.Request{comm.Isend(world, pattern(1, n), 1, 0)} }, func() {
			check.Must(comm.Probe[byte](world, 0, 0))
			r = comm.Irecv(world, got, 0, 0)
			for range 5000 { // more than the sender will read, so that it never hears of the pull
				comm.Isend(world, []byte{1}, 0, 1)
			}
			for range 3 {
				done(t, r)
				time.Sleep(time.Millisecond)
			}
		})
		if world.Rank() == 1 {
			check.Is(t, check.Err(comm.Probe[byte](world, 0, 1)), comm.ErrPeerGone)
			check.Must(r.Wait())
			check.Equal(t, bytes.Equal(got, pattern(1, n)), true)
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
