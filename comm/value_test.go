package comm_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func roundTrip[T any](t *testing.T, world *comm.Comm, v T) {
	t.Helper()
	if world.Rank() == 0 {
		check.OK(t, comm.SendValue(world, v, 1, 5))
		return
	}
	got, status, err := comm.RecvValue[T](world, comm.AnySource, comm.AnyTag)
	check.Equal(t, []any{got, status, err}, []any{v, comm.Status{Source: 0, Tag: 5, Count: 1}, nil})
}

func TestValues(t *testing.T) {
	type task struct {
		Name  string
		Sizes map[string][]int
	}
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		roundTrip(t, world, "")
		roundTrip(t, world, strings.Repeat("long", 1<<18))
		roundTrip(t, world, &task{"a", map[string][]int{"b": {1, 2}}})
		roundTrip[any](t, world, 7)

		check.Is(t, comm.SendValue(world, (*task)(nil), 0, 0), comm.ErrType, "nil")
		check.Is(t, comm.SendValue[any](world, (*task)(nil), 0, 0), comm.ErrType, "nil")
		check.Is(t, comm.SendValue(world, []*task{nil}, 0, 0), comm.ErrType)
		check.Is(t, comm.SendValue(world, func() {}, 0, 0), comm.ErrType)
		check.Is(t, comm.SendValue(world, 1, 2, 0), comm.ErrRank)

		check.OK(t, comm.SendValue(world, "text", world.Rank(), 0))
		_, _, err := comm.RecvValue[int](world, world.Rank(), 0)
		check.Is(t, err, comm.ErrType, "int")
		_, _, err = comm.RecvValue[int](world, comm.ProcNull, 0)
		check.OK(t, err)
	})
}

func TestAValueDoesNotPassForNumbers(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		me := world.Rank()
		for n := range 16 { // some encodings are a whole number of elements
			sent := make([]float32, n)
			check.OK(t, comm.SendValue(world, sent, me, 0))
			check.Is(t, check.Err(comm.Probe[float32](world, me, 0)), comm.ErrType)
			check.Is(t, check.Err(comm.Recv(world, make([]float32, 100), me, 0)), comm.ErrType, "an encoded value")
		}
		// Bytes still match anything, so a rank can pass a value on unread.
		check.OK(t, comm.SendValue(world, "text", me, 0))
		encoded, _, err := comm.RecvAppend[byte](world, nil, me, 0)
		check.OK(t, errors.Join(err, comm.Send(world, encoded, me, 0)))
		got, _, err := comm.RecvValue[string](world, me, 0)
		check.Equal(t, []any{got, err}, []any{"text", nil})

		if me == 0 {
			_, err = collectives.AllgatherValue(world, "text")
		} else {
			_, _, err = collectives.AllgatherAppend(world, nil, []int8{1})
		}
		check.Is(t, err, comm.ErrMismatch)
	})
}

type explosive struct{}

func (explosive) GobEncode() ([]byte, error) { return []byte{1}, nil }
func (*explosive) GobDecode([]byte) error    { panic("boom") }

func TestNonblockingValues(t *testing.T) {
	type pair struct{ A, B int }
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		me, peer := world.Rank(), 1-world.Rank()
		for _, n := range []int{0, 3, 10_000, 1 << 17} { // eager, in pieces, and by rendezvous
			mine, got := slices.Repeat([]int{me + 1}, n), []int{9}
			in, out := comm.IrecvValue(world, &got, peer, 0), comm.IsendValue(world, mine, peer, 0)
			clear(mine)
			<-in.Done()
			check.Equal(t, slices.Equal(got, slices.Repeat([]int{peer + 1}, n)), true)
			check.Equal(t, check.Must(in.Wait()), comm.Status{Source: peer, Count: 1})
			check.OK(t, comm.WaitAll(out))
		}

		v := pair{me, 0}
		check.Equal(t, check.Must(comm.SendrecvValue(world, v, peer, 1, &v, comm.AnySource, comm.AnyTag)), comm.Status{Source: peer, Tag: 1, Count: 1})
		check.Equal(t, v, pair{peer, 0}) // gob alone would leave a zero field as it was
		v = pair{7, 7}
		check.OK(t, comm.SendValue(world, "text", me, 0)) // so that the receive is done as it starts
		check.Is(t, check.Err(comm.IrecvValue(world, &v, me, 0).Wait()), comm.ErrType, "IrecvValue")
		check.OK(t, comm.WaitAll(comm.IrecvValue(world, &v, comm.ProcNull, 0)))
		canceled := comm.IrecvValue(world, &v, me, 0)
		check.Equal(t, canceled.Cancel(), true)
		check.Is(t, comm.WaitAll(canceled), comm.ErrCanceled)
		check.Equal(t, v, pair{7, 7})
		check.Is(t, check.Err(comm.SendrecvValue(world, explosive{}, me, 0, new(explosive), me, 0)), comm.ErrType, "boom")

		check.Is(t, comm.WaitAll(comm.IsendValue(world, func() {}, me, 0)), comm.ErrType)
		check.Is(t, comm.WaitAll(comm.IrecvValue[int](world, nil, me, 0)), comm.ErrBuffer)
		check.Is(t, comm.WaitAll(comm.IrecvValue(nil, &v, me, 0)), comm.ErrComm)
		check.Is(t, check.Err(comm.SendrecvValue[int, int](world, 1, me, 0, nil, me, 0)), comm.ErrBuffer)
		check.Is(t, check.Err(comm.SendrecvValue(world, v, me, 0, &v, 2, 0)), comm.ErrRank, "SendrecvValue")
		check.Is(t, check.Err(comm.SendrecvValue(world, func() {}, me, 0, &v, me, 0)), comm.ErrType)
		_, sent, _ := comm.Iprobe[byte](world, me, comm.AnyTag)
		check.Equal(t, sent, false)
	})
}

func TestASmallValueTakesFewAllocations(t *testing.T) {
	if check.Race() {
		t.Skip("the race detector empties pools at random")
	}
	type small struct {
		ID   int
		Name string
	}
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		if n := testing.AllocsPerRun(100, func() {
			check.OK(t, comm.SendValue(world, small{1, "a name"}, 0, 0))
			_, _, err := comm.RecvValue[small](world, 0, 0)
			check.OK(t, err)
		}); n > 10 {
			t.Errorf("%v allocations", n)
		}
	})
}
