package comm_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// lengths lie on either side of each change of path: one line, one frame, one chunk, an offer, a whole window.
var lengths = []int{0, 1, 32, 33, 4095, 4096, 4097, 16385, 40000, 256 << 10, 256<<10 + 1, 3<<20 + 5}

func pattern(seed, n int) []byte {
	buf := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(buf)
	return buf
}

func barrier(t *testing.T, c *comm.Comm) {
	t.Helper()
	check.OK(t, collectives.Barrier(c))
}

func TestEveryLengthArrivesWhicheverSideIsFirst(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		for _, start := range []func(*comm.Comm, []byte, int, int) comm.Request{comm.Isend[byte], comm.Issend[byte]} {
			for _, n := range lengths {
				for dest := range 2 { // rank 0 sends to itself too
					for _, receiveFirst := range []bool{true, false} {
						var send, receive comm.Request
						got := make([]byte, n+1)
						if world.Rank() == dest && receiveFirst {
							receive = comm.Irecv(world, got, 0, 7)
						}
						barrier(t, world)
						if world.Rank() == 0 {
							send = start(world, pattern(n, n), dest, 7)
						}
						if world.Rank() == dest {
							if !receiveFirst {
								check.Equal(t, check.Must(comm.Probe[byte](world, 0, 7)), comm.Status{Tag: 7, Count: n})
								receive = comm.Irecv(world, got, comm.AnySource, comm.AnyTag)
							}
							check.Equal(t, check.Must(receive.Wait()), comm.Status{Tag: 7, Count: n})
							check.Equal(t, got, append(pattern(n, n), 0))
						}
						check.OK(t, comm.WaitAll(send))
					}
				}
			}
		}
	})
}

func TestRandomTrafficKeepsItsOrder(t *testing.T) {
	commtest.Run(t, 5, func(t *testing.T, world *comm.Comm) {
		const rounds, tags = 60, 3
		length := func(from, to, i int) int { return lengths[(from*7+to*3+i*i)%(len(lengths)-1)] }
		var sends []comm.Request
		for i := range rounds {
			for to := range world.Size() {
				sends = append(sends, comm.Isend(world, pattern(i, length(world.Rank(), to, i)), to, i%tags))
			}
		}
		random := rand.New(rand.NewPCG(uint64(world.Rank()), 1))
		left := make([][]int, world.Size()) // by sender
		for from := range left {
			for i := range rounds {
				left[from] = append(left[from], i)
			}
		}
		for range rounds * world.Size() {
			source := random.IntN(world.Size())
			for len(left[source]) == 0 {
				source = (source + 1) % world.Size()
			}
			tag := []int{left[source][random.IntN(len(left[source]))] % tags, comm.AnyTag}[random.IntN(2)]
			got, status, err := comm.RecvAppend[byte](world, nil, []int{source, comm.AnySource}[random.IntN(2)], tag)
			check.OK(t, err)
			k := slices.IndexFunc(left[status.Source], func(i int) bool { return tag == comm.AnyTag || i%tags == tag })
			if i := left[status.Source][k]; !bytes.Equal(got, pattern(i, length(status.Source, world.Rank(), i))) {
				t.Fatalf("%+v is not message %d", status, i)
			}
			left[status.Source] = slices.Delete(left[status.Source], k, k+1)
		}
		check.OK(t, comm.WaitAll(sends...))
	})
}

func TestMessagePastTwoGiB(t *testing.T) {
	check.NeedLong(t, "needs over 2 GiB of memory")
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		buf, tail := make([]byte, 2<<30+100), pattern(1, 200)
		if world.Rank() == 0 {
			copy(buf[len(buf)-len(tail):], tail)
			check.OK(t, comm.Send(world, buf, 1, 0))
			return
		}
		check.Equal(t, check.Must(comm.Recv(world, buf, 0, 0)).Count, len(buf))
		check.Equal(t, buf[len(buf)-len(tail):], tail)
	})
}

func TestWrongBufferConsumesTheMessageAndHarmsNothing(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		for _, n := range []int{12, 2000, 100000} {
			if world.Rank() == 0 {
				for range 3 {
					check.OK(t, comm.Send(world, slices.Repeat([]float64{1}, n), 1, 7))
				}
				check.OK(t, comm.Send(world, make([]byte, 8*n+1), 1, 7))
				continue
			}
			floats, ints := make([]float64, 9), make([]int, n+1)
			status, err := comm.Recv(world, floats[:8], 0, 7)
			check.Is(t, err, comm.ErrTruncated, "rank 1: Recv from rank 0, tag 7: message of ", " float64 is longer than the buffer of 8")
			check.Equal(t, status, comm.Status{Tag: 7, Count: 8})
			check.Equal(t, floats, []float64{1, 1, 1, 1, 1, 1, 1, 1, 0})
			check.Is(t, check.Err(comm.Probe[int](world, 0, 7)), comm.ErrType)
			check.Is(t, check.Err(comm.Recv(world, ints, 0, 7)), comm.ErrType, "float64", "int64")
			check.Equal(t, check.Must(comm.Recv(world, make([]byte, 8*n), 0, 7)).Count, 8*n)
			check.Is(t, check.Err(comm.Recv(world, ints, 0, 7)), comm.ErrType) // a partial element
			check.Equal(t, ints, make([]int, n+1))
		}
	})
}

func TestBadArguments(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		buf := make([]int, 4)
		for _, rank := range []int{1, comm.AnySource, comm.Root, -5, 1 << 32} {
			check.Is(t, comm.Send(world, buf, rank, 0), comm.ErrRank)
		}
		for _, tag := range []int{-1, comm.AnyTag, 1 << 31} {
			check.Is(t, check.Err(comm.Isend(world, buf, 0, tag).Wait()), comm.ErrTag)
		}
		check.Is(t, check.Err(comm.Recv(world, buf, 1, 0)), comm.ErrRank)
		check.Is(t, check.Err(comm.Probe[int](world, 0, -1)), comm.ErrTag)
		check.Is(t, comm.Send(world, []string{"a"}, 0, 0), comm.ErrType, "string")
		check.Is(t, check.Err(comm.Recv(world, []struct{}{{}}, 0, 0)), comm.ErrType)
		_, _, err := comm.RecvAppend[struct{}](world, nil, 0, 0)
		check.Is(t, err, comm.ErrType)
		check.Is(t, comm.Send(nil, buf, 0, 0), comm.ErrComm)
		check.Is(t, collectives.Barrier(new(comm.Comm)), comm.ErrComm)
		check.Is(t, check.Err(comm.Sendrecv(world, buf[:3], 0, 0, buf[2:], 0, 0)), comm.ErrBuffer)
		check.Is(t, check.Err(comm.Sendrecv(world, buf[:2], 0, 0, buf[2:], 9, 0)), comm.ErrRank)

		opErr, _ := errors.AsType[*comm.OpError](comm.Ssend(world, buf, 3, 0))
		check.Equal(t, *opErr, comm.OpError{Op: "Ssend", Rank: 0, Peer: 3, Err: opErr.Err})
		_, found, err := comm.Iprobe[byte](world, comm.AnySource, comm.AnyTag)
		check.OK(t, err)
		check.Equal(t, found, false)
		check.OK(t, comm.Send(world, buf, 0, 1<<31-1))
	})
}

func TestProcNull(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		want := comm.Status{Source: comm.ProcNull, Tag: comm.AnyTag}
		check.OK(t, comm.Ssend(world, []int{1}, comm.ProcNull, 0))
		check.Equal(t, check.Must(comm.Recv(world, []int{1}, comm.ProcNull, 5)), want)
		status, found, err := comm.Iprobe[int](world, comm.ProcNull, 5)
		check.Equal(t, []any{status, found, err}, []any{want, true, nil})
	})
}

func TestSendrecvRoundARing(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		next, previous := (world.Rank()+1)%3, (world.Rank()+2)%3
		for _, n := range lengths {
			buf := pattern(world.Rank(), n)
			check.Must(comm.Sendrecv(world, buf, next, 0, buf, previous, 0))
			check.Equal(t, buf, pattern(previous, n))
		}
	})
}

func TestRecvAppendKeepsWhatWasThere(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, _ *comm.Comm) {
		all := [][3]int16{{1}}
		for i := range int16(3) {
			check.OK(t, comm.Send(comm.Self(), [][3]int16{{i, 2}, {i, 3}}, 0, 0))
			all, _, _ = comm.RecvAppend(comm.Self(), all, 0, 0)
		}
		check.Equal(t, all, [][3]int16{{1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 2}, {2, 3}})
	})
}

func TestFloodStaysWithinTheBudgetAndInOrder(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		const messages, budget = 60000, 64 << 20 // 234 MiB in all
		buf := make([]int, 512)
		switch world.Rank() {
		case 1:
			var sends []comm.Request
			data := make([]int, messages+len(buf))
			for i := range messages {
				data[i] = i
				sends = append(sends, comm.Isend(world, data[i:][:len(buf)], 0, 0))
			}
			check.OK(t, comm.WaitAll(append(sends, comm.Isend(world, buf[:0], 0, 1))...))
		case 2:
			for range 1000 {
				check.OK(t, comm.Ssend(world, buf, 0, 0))
			}
		case 0:
			for range 1000 {
				check.Must(comm.Recv(world, buf, 2, comm.AnyTag))
			}
			check.Must(comm.Recv(world, buf, 1, 1)) // its envelope gets past all the others
			var stats runtime.MemStats
			runtime.GC()
			if runtime.ReadMemStats(&stats); stats.HeapAlloc > budget+messages*512 {
				t.Errorf("holding %d MiB", stats.HeapAlloc>>20)
			}
			for i := range messages {
				check.Must(comm.Recv(world, buf, 1, 0))
				check.Equal(t, buf[0], i)
			}
		}
	})
}

func TestShortCallsAllocateNothing(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		peer := 1 - world.Rank()
		for _, n := range []int{1, 400, 4000} {
			out, in := make([]float64, n), make([]float64, n)
			calls := func() {
				check.OK(t, comm.Send(world, out, peer, 0))
				check.Must(comm.Recv(world, in, peer, 0))
				check.OK(t, comm.WaitAll(comm.Irecv(world, in, peer, 0), comm.Isend(world, out, peer, 0)))
				check.Must(comm.Sendrecv(world, out, peer, 0, out, peer, 0))
				check.OK(t, collectives.Scan(world, in, out, collectives.Sum))
				check.Must(collectives.Iexscan(world, in, out, collectives.Max).Wait())
				check.Must(collectives.ExscanOne(world, n, collectives.Sum))
				barrier(t, world)
			}
			check.Equal(t, testing.AllocsPerRun(500, calls), 0)
		}
	})
}
