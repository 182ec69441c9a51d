package comm_test

import (
	"errors"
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
