package mpi

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/topo"
)

func TopoTest(c *communicator) int {
	switch {
	case c.Cart() != nil:
		return MPI_CART
	case c.Graph() != nil:
		return MPI_GRAPH
	case c.DistGraph() != nil:
		return MPI_DIST_GRAPH
	default:
		return MPI_UNDEFINED
	}
}

// shaped raises if a communicator lacks the topology that was asked for.
func shaped[T any](topology *T, kind string) *T {
	if topology == nil {
		must(topo.NotA(kind))
	}
	return topology
}

func (c *communicator) cart() *comm.Cart           { return shaped(c.Cart(), "grid") }
func (c *communicator) graph() *comm.Graph         { return shaped(c.Graph(), "graph") }
func (c *communicator) distGraph() *comm.DistGraph { return shaped(c.DistGraph(), "distributed graph") }

// mapped is the caller's rank in a topology with the given number of nodes, which the map calls never renumber.
func (c *communicator) mapped(nodes int) int {
	succeed(construct.TopologyCall{Parent: c.engine()}.CheckParent())
	if c.Rank() >= nodes {
		return MPI_UNDEFINED
	}
	return c.Rank()
}

func DimsCreate(nodes, n int, dims array) {
	requireNotNegative(MPI_ERR_DIMS, "ndims", n)
	sizes := dims.read(n)
	must(comm.DimsCreate(nodes, sizes))
	dims.write(sizes)
}

func (c *communicator) madeCart(cart *comm.Cart, err error) handle {
	if cart == nil {
		return c.made(nil, err)
	}
	return c.made(cart.Comm, err)
}

func CartCreate(c *communicator, n int, dims, periods array, reorder bool) handle {
	return c.madeCart(c.CreateCart(dims.read(n), periods.flags(n), reorder))
}

func CartSub(c *communicator, keep array) handle {
	return c.madeCart(c.cart().Sub(keep.flags(CartdimGet(c))...))
}

func CartMap(c *communicator, n int, dims, periods array) int {
	return c.mapped(got(topo.NewGrid(dims.read(n), periods.flags(n), c.Size())).Size())
}

func CartdimGet(c *communicator) int {
	dims, _ := c.cart().Dims()
	return len(dims)
}

func CartGet(c *communicator, room int, dims, periods, coords array) {
	sizes, periodic := c.cart().Dims()
	dims.fill(room, sizes)
	periods.fill(room, convert(periodic, number))
	CartCoords(c, c.Rank(), room, coords)
}

func CartCoords(c *communicator, rank, room int, coords array) {
	coords.fill(room, got(c.cart().Coords(rank)))
}

func CartRank(c *communicator, coords array) int {
	return got(c.cart().RankAt(coords.read(CartdimGet(c))...))
}

func CartShift(c *communicator, dim, by int) (source, dest int) {
	source, dest, err := c.cart().Shift(dim, by)
	must(err)
	return source, dest
}
