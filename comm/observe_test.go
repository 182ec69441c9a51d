package comm_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func ExampleObserve() {
	comm.Run(func(world *comm.Comm) error {
		stop := comm.Observe(func(e comm.Event) {
			if e.Duration > time.Second {
				fmt.Printf("rank %d spent %v in %s\n", world.Rank(), e.Duration, e.Op)
			}
		})
		defer stop()
		return collectives.Barrier(world)
	})
}

func TestObserveSeesEachCallOnce(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const none = comm.Undefined
		var events []comm.Event
		began := time.Now()
		stop := comm.Observe(func(e comm.Event) { events = append(events, e) })
		saw := func(err error, op string, peer, tag, bytes int) {
			t.Helper()
			check.OK(t, err)
			if len(events) != 1 || events[0].Start.Before(began) || events[0].Duration > time.Since(events[0].Start) {
				t.Fatalf("%s gave %+v", op, events)
			}
			if e := events[0]; e.Op != op || e.Peer != peer || e.Tag != tag || e.Bytes != bytes && bytes >= 0 {
				t.Fatalf("got %+v, want %s, %d, %d, %d", e, op, peer, tag, bytes)
			}
			events, began = nil, time.Now()
		}
		peer, buf := 1-world.Rank(), make([]int32, 4)

		saw(comm.Send(world, buf[:3], peer, 7), "Send", peer, 7, 12)
		saw(check.Err(comm.Probe[int32](world, comm.AnySource, 7)), "Probe", peer, 7, 0)
		saw(check.Err(comm.Recv(world, buf, comm.AnySource, comm.AnyTag)), "Recv", peer, 7, 12)
		saw(check.Err(comm.Sendrecv(world, buf, peer, 1, buf, peer, 1)), "Sendrecv", peer, 1, 32)
		in := comm.Irecv(world, buf, peer, 2)
		saw(nil, "Irecv", peer, 2, 16)
		out := comm.Issend(world, []int32{1}, peer, 2)
		saw(nil, "Issend", peer, 2, 4)
		saw(check.Err(in.Wait()), "Wait", peer, 2, 0)
		saw(comm.WaitAll(in, out), "WaitAll", none, none, 0)
		saw(check.Err(in.WaitContext(t.Context())), "WaitContext", none, none, 0)
		saw(comm.SendValue(world, "text", peer, 3), "SendValue", peer, 3, -1)
		_, _, err := comm.RecvValue[string](world, peer, 3)
		saw(err, "RecvValue", peer, 3, -1)
		check.Is(t, comm.Send(world, buf, 9, 0), comm.ErrRank)
		saw(nil, "Send", 9, 0, 16)

		saw(collectives.Bcast(world, buf, 1), "Bcast", 1, none, 16)
		saw(check.Err(collectives.AllreduceOne(world, 1.0, collectives.Sum)), "AllreduceOne", none, none, 8)
		saw(check.Err(collectives.BcastValue(world, "text", 0)), "BcastValue", 0, none, -1)
		saw(check.Err(collectives.AllgatherValue(world, "text")), "AllgatherValue", none, none, -1)
		_, _, err = collectives.AlltoallAppend(world, nil, [][]int32{buf[:1], buf[1:]})
		saw(err, "AlltoallAppend", none, none, 16)
		barrier := collectives.Ibarrier(world)
		saw(nil, "Ibarrier", none, none, 0)
		_, _, err = comm.WaitAny(barrier)
		saw(err, "WaitAny", none, none, 0)

		saw(check.Err(world.CreateGroup(world.Group(), 0)), "CreateGroup", none, none, 0)
		saw(check.Err(comm.Self().CreateInter(0, world, peer, 0)), "CreateInter", none, none, 0)
		cart, err := world.CreateCart([]int{2}, []bool{true}, true)
		saw(err, "CreateCart", none, none, 0)
		saw(cart.Free(), "Free", none, none, 0)
		window, err := comm.NewWindow[int](world, 1)
		saw(err, "NewWindow", none, none, 0)
		saw(window.Fence(), "Fence", none, none, 0)

		stop()
		stop()
		check.OK(t, collectives.Barrier(world))
		check.Equal(t, events, nil)
	})
}

func TestObserverMayCallTheLibrary(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		var ops []string
		defer comm.Observe(func(e comm.Event) { ops = append(ops, e.Op) })()
		var stop func()
		stop = comm.Observe(func(comm.Event) {
			stop()
			check.Equal(t, check.Must(collectives.ScanOne(world, 100, collectives.Sum)), 100*(world.Rank()+1))
		})
		check.Equal(t, check.Must(collectives.AllreduceOne(world, 1, collectives.Sum)), 2)
		check.Equal(t, ops, []string{"AllreduceOne", "ScanOne"})
	})
}
