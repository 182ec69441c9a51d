package collectives_test

import (
	"errors"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// refused checks calls that have all been made, in the same order on every rank.
func refused(t *testing.T, class error, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if _, ok := errors.AsType[*comm.OpError](err); !ok || !errors.Is(err, class) {
			t.Errorf("call %d: got %v, want %v", i, err, class)
		}
	}
}

func appendError[T any](_ []T, _ []int, err error) error { return err }

// In the rooted calls each rank names itself as the root, so that all make the root's mistake.
func TestBadArgumentsAreRefusedAndSpoilNothing(t *testing.T) {
	bothForms(t, 2, func(t *testing.T, c *comm.Comm) {
		me, a, b, op, grid := c.Rank(), make([]int, 8), make([]int, 8), collectives.Op[int](collectives.Sum[int]), ring(c)
		as, bs := blocks(a[:4], 2), blocks(b[:4], 2)
		refused(t, comm.ErrCount,
			collectives.Reduce(c, a[:1], b[:2], op, me),
			collectives.Allreduce(c, a[:3], b[:2], op),
			collectives.Allreduce(c, nil, b, op),
			collectives.ReduceScatter(c, a[:1], b[:3], nil, op),
			collectives.ReduceScatter(c, a[:1], b[:4], nil, op),
			collectives.ReduceScatter(c, a[:1], b[:2], []int{}, op),
			collectives.ReduceScatter(c, a[:1], b[:3], []int{1, 1, 1}, op),
			collectives.ReduceScatter(c, a[:1], b[:3], []int{1, 1}, op),
			collectives.ReduceScatter(c, a[:1], b[:2], []int{-1, 3}, op),
			collectives.Gather(c, a[:5], b[:2], me),
			collectives.Scatter(c, a[:2], b[:5], me),
			collectives.Allgather(c, a[:2], b[:2]),
			collectives.Alltoall(c, a[:3], b[:3]),
			collectives.Alltoall(c, a[:4], b[:2]),
			collectives.Gatherv(c, as[:1], b[:2], me),
			collectives.Gatherv(c, as, b[:3], me),
			collectives.Scatterv(c, a[:2], nil, me),
			collectives.Scatterv(c, a[:1], bs, me),
			collectives.Allgatherv(c, blocks(a, 4), b[:2]),
			collectives.Alltoallv(c, as, bs[:1]),
			collectives.Alltoallv(c, as, blocks(b, 2)),
			collectives.NeighborAllgather(grid, as[:1], b[:2]),
			collectives.NeighborAlltoall(grid, as, bs[:1]),
			appendError(collectives.AlltoallAppend(c, nil, bs[:1])),
			appendError(collectives.AlltoallAppend[int](c, nil, nil)),
			comm.WaitAll(collectives.Iallgather(c, a[:2], b[:2])),
		)
		for _, root := range []int{2, -1, comm.Root, comm.ProcNull, 1 << 16} {
			refused(t, comm.ErrRoot,
				collectives.Bcast(c, a, root),
				collectives.Reduce(c, a, b, op, root),
				collectives.Gather(c, a, b[:4], root),
				collectives.Scatter(c, a[:4], b, root),
				collectives.Gatherv(c, as, b[:2], root),
				collectives.Scatterv(c, a[:2], bs, root),
				appendError(collectives.GatherAppend(c, nil, b, root)),
				check.Err(collectives.BcastValue(c, "v", root)),
				check.Err(collectives.GatherValue(c, "v", root)),
			)
		}
		refused(t, comm.ErrBuffer,
			collectives.Reduce(c, a[1:3], a[:2], op, me),
			collectives.Allreduce(c, a[:2], a[1:3], op),
			collectives.ReduceScatter(c, as[1-me], a[:4], nil, op),
			collectives.Gather(c, a[:4], as[1-me], me),
			collectives.Scatter(c, as[1-me], a[:4], me),
			collectives.Allgather(c, a[:4], a[1:3]),
			collectives.Alltoall(c, a[:4], a[2:6]),
			collectives.Gatherv(c, as, as[1-me], me),
			collectives.Scatterv(c, as[1-me], as, me),
			collectives.Allgatherv(c, [][]int{a[:2], a[1:3]}, b[:2]),
			collectives.Alltoallv(c, as, [][]int{as[1], as[0]}),
			collectives.Alltoallv(c, as, [][]int{as[0], as[0]}),
			collectives.NeighborAllgather(grid, as, as[0]),
			collectives.NeighborAlltoall(grid, as, as),
			appendError(collectives.AllgatherAppend(c, a[:1], a[6:])),
			appendError(collectives.GatherAppend(c, a[:1], a[6:], me)),
			appendError(collectives.AlltoallAppend(c, a[:0], as)),
		)
		refused(t, comm.ErrType,
			collectives.Bcast(c, []string{"a"}, 0),
			collectives.Allgather(c, make([]struct{}, 2), make([]struct{}, 1)),
			collectives.Alltoallv(c, make([][]*int, 2), make([][]*int, 2)),
			check.Err(collectives.AllreduceOne(c, struct{}{}, func(_, _, _ []struct{}) {})),
			appendError(collectives.AllgatherAppend(c, nil, []string{"a"})),
			check.Err(collectives.BcastValue(c, make(chan int), 0)),
			check.Err(collectives.AllgatherValue(c, (*int)(nil))),
		)
		refused(t, comm.ErrArg, collectives.Allreduce(c, a, b, nil), collectives.Reduce(c, a, b, nil, 0))
		oneWay := check.Must(c.CreateGraph([][]int{{1}, {}}, false))
		refused(t, comm.ErrTopology,
			collectives.NeighborAllgather(c, as, b),
			collectives.NeighborAlltoall(c, as, bs),
			collectives.NeighborAllgather(oneWay.Comm, as[me:1], b[:2]),
		)
		inter := divide(c, 1)
		refused(t, comm.ErrComm,
			collectives.Scan(inter, a, b, op),
			collectives.Exscan(inter, a, b, op),
			collectives.Barrier(nil),
			comm.WaitAll(collectives.Ibcast(nil, a, 0)),
			check.Err(collectives.AllreduceOne(nil, 1, op)),
			appendError(collectives.AllgatherAppend(nil, a, b)),
			check.Err(collectives.BcastValue(nil, 1, 0)),
		)
		refused(t, comm.ErrRoot, collectives.Bcast(inter, a, 1))
		refused(t, comm.ErrBuffer, collectives.Allreduce(inter, a, a, op))

		check.OK(t, collectives.Alltoallv(c, as, [][]int{b[:2], b[1:3]})) // sources may overlap
		for _, c := range []*comm.Comm{c, grid, inter} {
			check.OK(t, collectives.Barrier(c))
		}
	})
}
