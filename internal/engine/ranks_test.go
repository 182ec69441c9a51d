package engine_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// These are the calls that only the C library makes.

// One length for each way that a message travels.
var lengths = []int{0, 8, 100 << 10, 1 << 20}

func TestAReservedMessageGoesOnlyToItsReceive(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		for _, n := range lengths {
			c := check.Must(world.Dup())
			first, second := bytes.Repeat([]byte{1}, n), bytes.Repeat([]byte{2}, n+1)
			if c.Rank() == 0 {
				check.OK(t, comm.WaitAll(comm.Isend(c, first, 1, 5), comm.Isend(c, second, 1, 5)))
				continue
			}
			probe := engine.Transfer{Op: "Mprobe", Elem: elem.Byte, Rank: comm.AnySource, Tag: comm.AnyTag, Reserves: true}
			m, _, failure := (*engine.Comm)(c).Probe(&probe, true)
			check.Equal(t, failure, nil)
			check.Equal(t, m.Status, engine.Status{Source: 0, Tag: 5, Count: n})
			got := make([]byte, n+1)
			check.Must(comm.Recv(c, got, 0, 5))
			check.Equal(t, got, second)
			check.OK(t, c.Free())
			check.Must(comm.Request(m.Irecv(&engine.Transfer{Op: "Mrecv", Buf: got[:n], Elem: elem.Byte})).Wait())
			check.Equal(t, got[:n], first)
		}
	})
}

func TestACanceledSendIsNeverReceived(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		for dest := range 2 {
			for _, n := range lengths {
				if world.Rank() == 0 {
					r := comm.Issend(world, make([]byte, n), dest, 5)
					engine.Request(r).CancelSend()
					check.Is(t, check.Err(r.Wait()), comm.ErrCanceled)
				}
				check.OK(t, collectives.Barrier(world))
				_, found, err := comm.Iprobe[byte](world, 0, comm.AnyTag)
				check.OK(t, err)
				check.Equal(t, found, false)
				check.OK(t, collectives.Barrier(world))
			}
		}
	})
}

func TestASendIsEitherCanceledOrReceived(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const last = 1 << 20
		if world.Rank() == 1 {
			var tags []int
			for buf := make([]byte, 1<<20); ; {
				status := check.Must(comm.Recv(world, buf, 0, comm.AnyTag))
				if status.Tag == last {
					break
				}
				tags = append(tags, status.Tag)
			}
			check.Equal(t, tags, check.Must(collectives.BcastValue(world, []int(nil), 0)))
			return
		}
		random, buf := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<20)
		var sends []comm.Request
		for tag := range 500 { // more than the link holds, so that some are canceled before they leave
			sends = append(sends, comm.Isend(world, buf[:lengths[random.IntN(len(lengths))]], 1, tag))
			engine.Request(sends[random.IntN(len(sends))]).CancelSend()
		}
		var sent []int
		for tag, r := range sends {
			if _, err := r.Wait(); err == nil {
				sent = append(sent, tag)
			} else {
				check.Is(t, err, comm.ErrCanceled)
			}
		}
		check.OK(t, comm.Send(world, []byte{}, 1, last))
		check.Must(collectives.BcastValue(world, sent, 0))
	})
}

func TestIdupWaitsForNobody(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		if world.Rank() == 1 {
			check.Must(comm.Recv(world, []byte{}, 0, 0))
		}
		r, finish := construct.Idup((*engine.Comm)(world))
		if world.Rank() == 0 {
			check.OK(t, comm.Ssend(world, []byte{}, 1, 0))
		}
		_, failure := r.Wait(context.Background())
		dup, failure := finish(failure)
		check.Equal(t, failure, nil)
		check.Equal(t, check.Must(collectives.ScanOne((*comm.Comm)(dup), 1, collectives.Sum)), world.Rank()+1)
	})
}
