package colltest

import (
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A neighbourhood is a topology over a suite's ranks, in their order.
type neighbourhood struct {
	c    *comm.Comm
	in   []source
	outs int
}

// A source is a rank, or comm.ProcNull, and the index of the block that it gives.
type source struct{ rank, block int }

// grid has two dimensions, which often have a size of 1 or 2.
func (s *suite) grid() neighbourhood {
	dims := make([]int, 2)
	check.OK(s.t, comm.DimsCreate(s.c.Size(), dims))
	cart := check.Must(s.c.CreateCart(dims, []bool{s.common.IntN(2) == 0, s.common.IntN(2) == 0}, false))
	n := neighbourhood{c: cart.Comm, outs: 2 * len(dims)}
	for dim := range dims {
		minus, plus, err := cart.Shift(dim, 1)
		check.OK(s.t, err)
		n.in = append(n.in, source{minus, 2*dim + 1}, source{plus, 2 * dim})
	}
	return n
}

// graph is random, so it has loops, repeated and one-way edges, and ranks with none.
func (s *suite) graph() (n neighbourhood) {
	var in, out []comm.Edge
	outs := make([]int, s.c.Size())
	for range 2 * s.c.Size() {
		e := comm.Edge{From: s.common.IntN(s.c.Size()), To: s.common.IntN(s.c.Size())}
		if e.To == s.c.Rank() {
			in, n.in = append(in, e), append(n.in, source{e.From, outs[e.From]})
		}
		if outs[e.From]++; e.From == s.c.Rank() {
			out = append(out, e)
		}
	}
	n.c, n.outs = check.Must(s.c.CreateDistGraphAdjacent(in, out, nil, false)).Comm, len(out)
	return n
}

// neighbours picks a topology, and returns it with the destination of a call.
func (x *trial[T]) neighbours(deals bool) (n neighbourhood, dst [][]T) {
	n = x.neighbourhoods[x.salt%2]
	for _, from := range n.in {
		if !deals {
			from.block = 0
		}
		if from.rank == comm.ProcNull {
			dst = append(dst, x.unused().got)
		} else {
			dst = append(dst, x.expecting(x.theirBlock(from.rank, from.block)).got)
		}
	}
	return n, dst
}

func neighborAllgather[T comparable](x *trial[T]) {
	n, dst := x.neighbours(false)
	src := x.holding(x.myBlock(0)).got
	x.run(func() error { return collectives.NeighborAllgather(n.c, dst, src) },
		func() comm.Request { return collectives.IneighborAllgather(n.c, dst, src) })
}

func neighborAlltoall[T comparable](x *trial[T]) {
	n, dst := x.neighbours(true)
	var src [][]T
	for block := range n.outs {
		src = append(src, x.holding(x.myBlock(block)).got)
	}
	x.run(func() error { return collectives.NeighborAlltoall(n.c, dst, src) },
		func() comm.Request { return collectives.IneighborAlltoall(n.c, dst, src) })
}
