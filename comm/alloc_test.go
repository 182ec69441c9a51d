package comm_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func ExampleNewWindow() {
	comm.Run(func(world *comm.Comm) error {
		w, err := comm.NewWindow[int](world, 1)
		if err != nil {
			return err
		}
		w.Part(world.Rank())[0] = world.Rank() * world.Rank()
		if err := w.Fence(); err != nil {
			return err
		}
		fmt.Println(w.All())
		return w.Free()
	})
}

func ExampleAlloc() {
	comm.Run(func(world *comm.Comm) error {
		field, err := comm.Alloc[float64](1 << 20)
		if err != nil {
			return err
		}
		if err := collectives.Bcast(world, field, 0); err != nil {
			return err
		}
		return comm.Free(field)
	})
}

func TestMessagesMixAllocAndOrdinaryBuffers(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const room = 3 << 20
		outs := [][]byte{make([]byte, room), check.Must(comm.Alloc[byte](room))}
		ins := [][]byte{make([]byte, room), check.Must(comm.Alloc[byte](room))}
		for _, peer := range []int{1 - world.Rank(), world.Rank()} {
			for _, n := range []int{0, 5, 32<<10 - 1, 32 << 10, 256<<10 + 1, 2<<20 + 77} {
				for mix := range 4 {
					out, in := outs[mix&1][3:][:n], ins[mix>>1][1:][:n+1]
					copy(out, pattern(world.Rank()+mix, n))
					in[n] = 99
					check.Equal(t, check.Must(comm.Sendrecv(world, out, peer, 0, in, peer, 0)).Count, n)
					check.Equal(t, bytes.Equal(in, append(pattern(peer+mix, n), 99)), true)
					if n == 0 {
						continue
					}
					clear(in)
					send := comm.Isend(world, out, peer, 0)
					check.Must(comm.Probe[byte](world, peer, 0))
					check.Is(t, check.Err(comm.Recv(world, in[:n/2], peer, 0)), comm.ErrTruncated)
					check.Must(send.Wait())
					check.Equal(t, bytes.Equal(in[:n/2+1], append(pattern(peer+mix, n)[:n/2], 0)), true)
				}
			}
		}
	})
}

func TestALongMessageBetweenAllocBuffersTakesNoOtherMemory(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		buf, peer := check.Must(comm.Alloc[byte](8<<20)), 1-world.Rank()
		barrier(t, world)
		before := check.SharedMemory(t)
		check.Must(comm.Sendrecv(world, buf[:4<<20], peer, 0, buf[4<<20:], peer, 0))
		if grown := check.SharedMemory(t) - before; grown > 128<<10 {
			t.Errorf("%d more bytes of shared memory", grown)
		}
		barrier(t, world)
	})
}

func TestAllocAndFree(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		for _, n := range []int{0, 1, 4095, 4096, 1 << 22} {
			for range 2 {
				buf := check.Must(comm.Alloc[int](n))
				check.Equal(t, []any{len(buf), slices.ContainsFunc(buf, func(v int) bool { return v != 0 })}, []any{n, false})
				for i := range buf {
					buf[i] = 1
				}
				check.OK(t, comm.Free(buf[:0]))
			}
		}
		if touched := check.SharedMemory(t); touched > 1<<20 {
			t.Errorf("%d bytes are left", touched)
		}
		buf := check.Must(comm.Alloc[int](8))
		receive := comm.Irecv(world, buf[4:], 0, 0)
		check.Is(t, comm.Free(buf), comm.ErrBuffer, "Irecv")
		receive.Cancel()
		check.Is(t, comm.Free(buf[1:]), comm.ErrBuffer)
		check.Is(t, comm.Free(make([]int, 1)), comm.ErrBuffer)
		check.OK(t, comm.Free(buf))
		check.Is(t, comm.Free(buf), comm.ErrBuffer)

		check.Is(t, check.Err(comm.Alloc[int](-1)), comm.ErrCount)
		check.Is(t, check.Err(comm.Alloc[string](1)), comm.ErrType)
		check.Is(t, check.Err(comm.Alloc[int](math.MaxInt)), comm.ErrNoMemory)
		check.Is(t, check.Err(comm.Alloc[byte](1<<43)), comm.ErrNoMemory, "free")
	})
}

func TestFreeRefusesWhileACollectiveUsesTheMemory(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		c, a, b := check.Must(world.Dup()), check.Must(comm.Alloc[int](2)), check.Must(comm.Alloc[int](2))
		var reqs []comm.Request
		for turn := range 2 {
			if turn == world.Rank() {
				reqs = append(reqs, collectives.Iallreduce(c, a, a, collectives.Sum), collectives.Iallgatherv(c, [][]int{b[:1], b[1:]}, []int{1}))
			}
			if turn == 0 && world.Rank() == 0 {
				check.Is(t, comm.Free(a), comm.ErrBuffer, "Iallreduce")
				check.Is(t, comm.Free(b), comm.ErrBuffer, "Iallgatherv")
			}
			barrier(t, world)
		}
		check.OK(t, comm.WaitAll(reqs...))
		check.OK(t, comm.Free(a))
	})
}

func TestWindow(t *testing.T) {
	withAndWithoutSlotTables(t, 3, func(t *testing.T, world *comm.Comm) {
		r := world.Rank()
		w := check.Must(comm.NewWindow[int32](world, []int{2, 0, 3}[r]))
		for i := range w.Part(r) {
			w.Part(r)[i] += int32(10*r + i)
		}
		check.OK(t, w.Fence())
		if r == 2 { // the first rank's leaving takes nothing away
			barrier(t, world)
		}
		check.Equal(t, w.All(), []int32{0, 1, 20, 21, 22})
		check.Equal(t, []int{len(w.Part(1)), cap(w.Part(0))}, []int{0, 2})
		if check.OK(t, w.Free()); r != 2 {
			barrier(t, world)
		}
		check.Is(t, w.Free(), comm.ErrComm)
		check.Is(t, w.Fence(), comm.ErrComm)

		for range 20 {
			large := check.Must(comm.NewWindow[byte](world, 4<<20))
			check.Equal(t, large.Part(r)[77], 0)
			large.Part(r)[77] = 1
			check.OK(t, large.Free())
		}
		if barrier(t, world); check.SharedMemory(t) > 4<<20 {
			t.Errorf("%d bytes are left", check.SharedMemory(t))
		}

		check.Is(t, check.Err(comm.NewWindow[int](world, r-1)), comm.ErrCount)
		check.Is(t, check.Err(comm.NewWindow[*int](world, 1)), comm.ErrType)
		check.Is(t, check.Err(comm.NewWindow[byte](world, 1<<42)), comm.ErrNoMemory)
		if r == 0 {
			check.Is(t, check.Err(comm.NewWindow[float64](world, 1)), comm.ErrMismatch)
		} else {
			check.Is(t, check.Err(comm.NewWindow[int](world, 1)), comm.ErrMismatch)
		}
	})
}
