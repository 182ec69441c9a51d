package comm

import (
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/topo"
)

// A Cart is a communicator whose ranks lie on a grid in row-major order: in a 2×3 grid, rank 4 is at (1, 1).
// Pass its Comm to calls. A rank's neighbours are those on the minus and the plus side of each dimension in turn.
type Cart struct{ *Comm }

// Cart returns c as a grid, or nil if it is not one.
func (c *Comm) Cart() *Cart {
	if _, ok := c.inner().Topology().(*topo.GridNode); !ok {
		return nil
	}
	return &Cart{c}
}

// CreateCart lays the first ranks of c on a grid of these sizes, and gives the others nil. It is collective,
// and all ranks pass the same arguments. The dimensions marked in periodic wrap round; nil marks none.
// A grid of no dimensions has one rank.
//
// With reorder, those ranks are renumbered so that neighbours share a NUMA node or a cache where they can.
// No process moves, and no more edges cross between NUMA nodes than without it.
func (c *Comm) CreateCart(dims []int, periodic []bool, reorder bool) (*Cart, error) {
	defer observe.Begin().End("CreateCart")
	call := construct.TopologyCall{Op: "CreateCart", Parent: c.inner(), Reorder: reorder}
	if failure := call.CheckParent(); failure != nil {
		return nil, opError(failure)
	}
	grid, err := topo.NewGrid(dims, periodic, c.Size())
	made, failure := call.Create(grid, err)
	return newCart(made, grid), opError(failure)
}

func newCart(c *engine.Comm, grid *topo.Grid) *Cart {
	if c == nil {
		return nil
	}
	c.SetTopology(grid.Node(c.Rank()))
	return &Cart{(*Comm)(c)}
}

func (c *Cart) comm() *Comm {
	if c == nil {
		return nil
	}
	return c.Comm
}

func (c *Cart) grid(op string) (*topo.GridNode, error) {
	return topologyOf[*topo.GridNode](c.comm(), op, "grid")
}

// Free is [Comm.Free], and may be deferred on a spare rank too, whose Cart is nil.
func (c *Cart) Free() error { return c.comm().Free() }

// Dims returns the size of each dimension, and whether it wraps round, in slices that the caller may change.
func (c *Cart) Dims() (dims []int, periodic []bool) {
	grid, ok := c.inner().Topology().(*topo.GridNode)
	if !ok {
		return nil, nil
	}
	return grid.Dims()
}

// Coords returns where a rank lies.
func (c *Cart) Coords(rank int) ([]int, error) {
	grid, err := c.grid("Coords")
	if err != nil {
		return nil, err
	}
	coords, err := grid.Coords(rank)
	return coords, c.queryError("Coords", err)
}

// RankAt returns the rank at these coordinates. Those of a periodic dimension wrap round,
// negative ones too; outside any other, the error is [ErrArg].
func (c *Cart) RankAt(coords ...int) (int, error) {
	grid, err := c.grid("RankAt")
	if err != nil {
		return Undefined, err
	}
	rank, err := grid.NodeAt(coords)
	return rank, c.queryError("RankAt", err)
}

// Shift returns the caller's partners when all ranks pass data so many steps along a dimension:
// source lies that far behind it, and dest that far ahead. Beyond an end they are [ProcNull].
func (c *Cart) Shift(dim, by int) (source, dest int, err error) {
	grid, err := c.grid("Shift")
	if err != nil {
		return ProcNull, ProcNull, err
	}
	source, dest, err = grid.Shift(c.Rank(), dim, by)
	return source, dest, c.queryError("Shift", err)
}

// Sub cuts the grid into grids of the dimensions marked in keep, and returns the caller's: a 2×3×4 grid
// with (true, false, true) gives three of 2×4. If none is kept, each rank gets a grid of its own.
// It is collective, and all ranks pass the same arguments.
func (c *Cart) Sub(keep ...bool) (*Cart, error) {
	defer observe.Begin().End("Sub")
	grid, err := c.grid("Sub")
	if err != nil {
		return nil, err
	}
	sub, first, err := grid.Sub(c.Rank(), keep)
	made, failure := construct.Split(c.inner(), "Sub", construct.SplitArgs{Color: first, Key: c.Rank(), Digest: topo.FlagDigest(keep...), Err: err})
	return newCart(made, sub), opError(failure)
}
