package comm_test

import (
	"errors"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestIrecvAppend(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		me, peer := world.Rank(), 1-world.Rank()
		for _, n := range []int{0, 1, 5000, 1 << 19} {
			buf := []byte{9}
			in := comm.IrecvAppend(world, &buf, peer, 0)
			check.OK(t, comm.Send(world, pattern(me, n), peer, 0))
			check.Equal(t, check.Must(in.Wait()).Count, n)
			check.Equal(t, buf, append([]byte{9}, pattern(peer, n)...))
		}

		// Two at once on a buffer with room, of which the second finishes first.
		room := make([]int32, 1, 100)
		buf := room
		first, second := comm.IrecvAppend(world, &buf, me, 1), comm.IrecvAppend(world, &buf, me, 2)
		check.OK(t, errors.Join(comm.Send(world, []int32{2, 2}, me, 2), comm.Send(world, []int32{1}, me, 1), comm.WaitAll(first, second)))
		check.Equal(t, buf, []int32{0, 2, 2, 1})

		buf = room
		check.OK(t, comm.Send(world, []float64{1}, me, 0))
		check.Is(t, comm.WaitAll(comm.IrecvAppend(world, &buf, me, 0)), comm.ErrType)
		check.Equal(t, []int{len(buf), cap(buf)}, []int{1, 100})
		check.OK(t, errors.Join(comm.Send(world, []int32{5}, me, 0), comm.WaitAll(comm.IrecvAppend(world, &buf, me, 0))))
		check.Equal(t, room[:2], buf)
		check.Is(t, comm.WaitAll(comm.IrecvAppend[int](world, nil, me, 0)), comm.ErrBuffer)
		check.Is(t, comm.WaitAll(comm.IrecvAppend(world, &[]string{"a"}, me, 0)), comm.ErrType)
	})
}
