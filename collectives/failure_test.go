package collectives_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func sum[T collectives.Number](c *comm.Comm, n int) error {
	return collectives.Scan(c, make([]T, n), make([]T, n), collectives.Sum)
}

func TestAMistakeThatAllRanksMakeSpoilsNothing(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		v := make([]int, 4)
		for range 10 {
			check.Is(t, collectives.Scan(world, v[:1], v[2:], collectives.Sum), comm.ErrCount)
			check.Is(t, collectives.Scan(world, v[:3], v[1:], collectives.Sum), comm.ErrBuffer)
			check.Is(t, check.Err(collectives.Iscan(world, v, v, nil).Wait()), comm.ErrArg)
			check.Is(t, check.Err(collectives.ScanOne(world, "a", collectives.Func(func(a, b string) string { return a + b }))), comm.ErrType)
		}
		check.Equal(t, check.Must(collectives.ScanOne(world, 1, collectives.Sum)), world.Rank()+1)
	})
}

func TestDisagreementIsReportedWithBothSides(t *testing.T) {
	type call = func(*comm.Comm) error
	three := func(c *comm.Comm) error { return sum[int](c, 3) }
	bcastValue := func(c *comm.Comm) error { return check.Err(collectives.BcastValue(c, "", 0)) }
	for name, test := range map[string]struct {
		odd, usual call
		says       []string
	}{
		"length":      {func(c *comm.Comm) error { return sum[int](c, 2) }, three, []string{"2 int64", "3 int64"}},
		"algorithm":   {three, func(c *comm.Comm) error { return sum[int](c, 1<<18) }, []string{"3 int64", "262144 int64"}},
		"long":        {func(c *comm.Comm) error { return sum[int](c, 1<<18) }, three, []string{"3 int64", "262144 int64"}},
		"type":        {func(c *comm.Comm) error { return sum[float64](c, 3) }, three, []string{"float64", "int64"}},
		"kind":        {collectives.Barrier, three, []string{"Barrier", "Scan"}},
		"nonblocking": {func(c *comm.Comm) error { return comm.WaitAll(collectives.Ibarrier(c)) }, collectives.Barrier, []string{"nonblocking"}},
		"value":       {func(c *comm.Comm) error { return collectives.Bcast(c, []int{1 << 60}, 0) }, bcastValue, []string{"Value form", "1 int64"}},
		"refused":     {func(c *comm.Comm) error { return collectives.Scan[int](c, nil, nil, nil) }, three, []string{"refused"}},
	} {
		t.Run(name, func(t *testing.T) {
			commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
				if world.Rank() == 0 {
					_ = test.odd(world) // it only gives data, so it may not notice
				} else {
					check.Is(t, test.usual(world), comm.ErrMismatch, test.says...)
				}
				check.Is(t, collectives.Barrier(world), comm.ErrMismatch)
			})
		})
	}
}

func TestAPanickingOperatorFailsTheOthersAndFreesTheLock(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		v := make([]int, 1<<16)
		if world.Rank() == 1 {
			defer func() {
				check.Equal(t, recover(), any("boom"))
				check.Must(comm.Recv(world, v, 2, 0)) // which has heard without another collective here
				check.Is(t, collectives.Barrier(world), comm.ErrMismatch, "panicked")
			}()
		}
		err := collectives.Scan(world, v, v, func(_, _, _ []int) { panic("boom") })
		if world.Rank() == 2 {
			check.Is(t, err, comm.ErrMismatch, "panicked")
			check.OK(t, comm.Send(world, v[:0], 1, 0))
		}
	})
}

func TestACallThatAnotherOnesPanicCutsShortExposesNothing(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		other, buf, v := check.Must(world.Dup()), check.Must(comm.Alloc[byte](64<<10)), []int{1}
		if world.Rank() == 1 {
			check.Must(comm.Recv(world, []byte{}, 0, 0))
			check.Must(collectives.Iallreduce(other, v, v, collectives.Sum).Wait())
			check.Must(comm.Recv(world, []byte{}, 0, 0))
			check.Is(t, collectives.Bcast(world, buf, 0), comm.ErrMismatch, "panicked")
			return
		}
		collectives.Iallreduce(other, v, v, func(_, _, _ []int) { panic("boom") })
		check.OK(t, comm.Send(world, []byte{}, 1, 0))
		defer func() {
			check.Equal(t, recover(), any("boom"))
			check.OK(t, comm.Send(world, []byte{}, 1, 0))
		}()
		_ = collectives.Bcast(world, buf, 0)
	})
}

func TestAPanicInAnyCallFreesTheLockAndTheBuffer(t *testing.T) {
	const long = 1 << 20
	for name, c := range map[string]struct {
		call  func(world *comm.Comm, buf []byte)
		sends bool
	}{
		"Recv":   {call: func(w *comm.Comm, buf []byte) { _, _ = comm.Recv(w, buf, 1, 1) }},
		"Probe":  {call: func(w *comm.Comm, _ []byte) { _, _ = comm.Probe[byte](w, 1, 1) }},
		"Iprobe": {call: func(w *comm.Comm, _ []byte) { _, _, _ = comm.Iprobe[byte](w, 1, 1) }},
		"Isend":  {call: func(w *comm.Comm, _ []byte) { comm.Isend(w, []byte{}, comm.ProcNull, 1) }},
		"Wait":   {call: func(w *comm.Comm, _ []byte) { _, _ = comm.Irecv(w, []byte{}, 1, 2).Wait() }},
		"Accept": {call: func(*comm.Comm, []byte) {
			_, _ = comm.Self().Accept(context.Background(), check.Must(comm.OpenPort(nil)), nil, 0)
		}},
		"Send":     {func(w *comm.Comm, buf []byte) { _ = comm.Send(w, buf[:long], 1, 1) }, true},
		"Sendrecv": {func(w *comm.Comm, buf []byte) { _, _ = comm.Sendrecv(w, buf[:long], 1, 1, buf[long:], 1, 1) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
				other, buf, v := check.Must(world.Dup()), bytes.Repeat([]byte{7}, long+1), []int{1}
				if world.Rank() == 1 {
					if check.Must(comm.Recv(world, []byte{}, 0, 0)); c.sends {
						check.Must(comm.Probe[byte](world, 0, 1))
					}
					_, _ = collectives.Iallreduce(other, v, v, collectives.Sum).Wait()
					if check.Must(comm.Recv(world, []byte{}, 0, 0)); c.sends {
						check.Must(comm.Recv(world, buf, 0, 1))
						check.Equal(t, bytes.Count(buf, []byte{7}), len(buf))
					}
					check.OK(t, comm.Send(world, []byte{9}, 0, 1))
					return
				}
				defer func() {
					check.Equal(t, recover(), any("boom"))
					clear(buf)
					check.OK(t, comm.Send(world, []byte{}, 1, 0))
					got, _, err := comm.RecvAppend[byte](world, nil, 1, 1) // and not the receive that was cut short
					check.Equal(t, []any{got, err, bytes.Count(buf, []byte{0})}, []any{[]byte{9}, nil, len(buf)})
				}()
				collectives.Iallreduce(other, v, v, func(_, _, _ []int) { panic("boom") })
				for comm.Isend(world, []byte{}, 1, 0); ; {
					c.call(world, buf)
				}
			})
		})
	}
}
