package collectives_test

import (
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/colltest"
)

// startThousand returns a function that waits for the calls in reverse, and checks their results.
func startThousand(t *testing.T, c *comm.Comm) (finish func()) {
	p, me := c.Size(), c.Rank()
	var requests []comm.Request
	var got, want [][]int
	parts := make([][]int, p) // the outer slice serves every call
	for i := range 1000 {
		n := []int{1, 3, 700}[i%3]
		dst, src, result := make([]int, n), slices.Repeat([]int{i + me}, n), slices.Repeat([]int{i + i%p}, n)
		var r comm.Request
		switch i % 4 {
		case 0:
			r, result = collectives.Iallreduce(c, dst, src, collectives.Max), slices.Repeat([]int{i + p - 1}, n)
		case 1:
			r, dst = collectives.Ibcast(c, src, i%p), src
		case 2:
			r, result = collectives.Iscan(c, dst, src, collectives.Sum), slices.Repeat([]int{(me + 1) * (2*i + me) / 2}, n)
		default:
			dst, result = make([]int, p*n), nil
			for rank := range p {
				parts[rank], result = dst[rank*n:][:n], append(result, slices.Repeat([]int{i + rank}, n)...)
			}
			r = collectives.Iallgatherv(c, parts, src)
			clear(parts)
		}
		requests, got, want = append(requests, r), append(got, dst), append(want, result)
	}
	return func() {
		for i, r := range slices.Backward(requests) {
			if check.Must(r.Wait()); !slices.Equal(got[i], want[i]) {
				t.Fatalf("call %d has a wrong result", i)
			}
		}
	}
}

func TestAThousandOpenCallsAdvanceInARecvAndFinishInReverse(t *testing.T) {
	bothForms(t, 3, func(t *testing.T, c *comm.Comm) {
		// The last rank starts only when the others have all theirs open, and they receive until it has finished.
		last := c.Size() - 1
		if c.Rank() != last {
			finish := startThousand(t, c)
			check.OK(t, comm.Send[int](c, nil, last, 0))
			check.Equal(t, check.Must(comm.Recv[int](c, nil, comm.AnySource, comm.AnyTag)).Tag, 7)
			finish()
			return
		}
		for rank := range last {
			check.Must(comm.Recv[int](c, nil, rank, 0))
		}
		startThousand(t, c)()
		for rank := range last {
			check.OK(t, comm.Send[int](c, nil, rank, 7))
		}
	})
}

func TestSteadyCallsAllocateNothing(t *testing.T) {
	if check.Race() {
		t.Skip("the race detector allocates")
	}
	bothForms(t, 3, func(t *testing.T, parent *comm.Comm) {
		for _, tuning := range colltest.Tunings {
			tuning.With(func() {
				c := ring(parent)
				for _, n := range []int{1, 200} {
					v, w := make([]int, 3*n), make([]int, 3*n)
					vs, ws := blocks(v, 3), blocks(w, 3)
					for _, f := range append(families(c, 1, n, 1), []family[int]{
						{name: "Barrier", call: collectives.Barrier},
						{name: "AllreduceOne", call: func(c *comm.Comm) error { return check.Err(collectives.AllreduceOne(c, 1, collectives.Sum)) }},
						{name: "Iallreduce", call: func(c *comm.Comm) error { return check.Err(collectives.Iallreduce(c, v, w, collectives.Sum).Wait()) }},
						{name: "Ialltoallv", call: func(c *comm.Comm) error { return check.Err(collectives.Ialltoallv(c, vs, ws).Wait()) }},
					}...) {
						// The barrier keeps a rank from running ahead, which takes buffers that it has not needed before.
						call := func() { check.OK(t, f.call(c)); check.OK(t, collectives.Barrier(c)) }
						// Pools grow until they have met the most that is ever in flight, which timing decides.
						if allocations := min(testing.AllocsPerRun(8, call), testing.AllocsPerRun(8, call), testing.AllocsPerRun(8, call)); allocations > 0 {
							t.Errorf("%s of %d under %q: %v allocations", f.name, n, tuning.Name, allocations)
						}
					}
				}
			})
		}
	})
}
