package topo

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Grid numbers its nodes in row-major order. With no dimensions it has one node.
type Grid struct {
	dims     []int
	periodic []bool
	strides  []int // how far apart the numbers of neighbours are in each dimension
	size     int
}

// NewGrid returns a grid of at most that many ranks. A nil periodic means that no dimension wraps.
func NewGrid(dims []int, periodic []bool, ranks int) (*Grid, error) {
	if periodic != nil && len(periodic) != len(dims) {
		return nil, fault.New(fault.Arg, "periodic has %d entries for %d dimensions", len(periodic), len(dims))
	}
	if i := slices.IndexFunc(dims, func(n int) bool { return n < 1 }); i >= 0 {
		return nil, fault.New(fault.Dims, "dimension %d has size %d, and needs at least 1", i, dims[i])
	}
	room := ranks // dividing cannot overflow, as a product could
	for _, n := range dims {
		room /= n
	}
	if room == 0 {
		return nil, fault.New(fault.Arg, "a grid of %v is larger than the communicator's %d ranks", dims, ranks)
	}
	g := new(Grid)
	for i, n := range dims {
		g.dims, g.periodic = append(g.dims, n), append(g.periodic, periodic != nil && periodic[i])
	}
	g.layOut()
	return g, nil
}

func (g *Grid) layOut() {
	g.size, g.strides = 1, make([]int, len(g.dims))
	for i, n := range slices.Backward(g.dims) {
		g.strides[i] = g.size
		g.size *= n
	}
}

// Size is the number of nodes.
func (g *Grid) Size() int { return g.size }

// Dims returns copies of the sizes and periodicities.
func (g *Grid) Dims() ([]int, []bool) { return slices.Clone(g.dims), slices.Clone(g.periodic) }

// Digest tells grids apart.
func (g *Grid) Digest() uint64 { return digest(g.dims, []int{int(FlagDigest(g.periodic...))}) }

func (g *Grid) coord(node, dim int) int { return node / g.strides[dim] % g.dims[dim] }

// Coords returns where a node lies.
func (g *Grid) Coords(node int) ([]int, error) {
	if node < 0 || node >= g.size {
		return nil, fault.New(fault.Rank, "the grid has ranks 0 to %d, not %d", g.size-1, node)
	}
	coords := make([]int, len(g.dims))
	for dim := range coords {
		coords[dim] = g.coord(node, dim)
	}
	return coords, nil
}

// NodeAt is the inverse of Coords, and wraps periodic coordinates.
func (g *Grid) NodeAt(coords []int) (int, error) {
	if len(coords) != len(g.dims) {
		return sentinel.Undefined, fault.New(fault.Arg, "%d coordinates for a grid of %d dimensions", len(coords), len(g.dims))
	}
	node := 0
	for dim, x := range coords {
		if node = g.step(node, dim, x); node == sentinel.ProcNull {
			return sentinel.Undefined, fault.New(fault.Arg, "coordinate %d is outside dimension %d, which has size %d and is not periodic", x, dim, g.dims[dim])
		}
	}
	return node, nil
}

// Shift returns the nodes that lie at a distance of by behind and ahead, or ProcNull beyond an end.
func (g *Grid) Shift(node, dim, by int) (behind, ahead int, err error) {
	switch {
	case len(g.dims) == 0:
		err = fault.New(fault.Topology, "the grid has no dimensions to shift along")
	case dim < 0:
		err = fault.New(fault.Dims, "dimension %d is negative", dim)
	case dim >= len(g.dims):
		err = fault.New(fault.Arg, "the grid has dimensions 0 to %d, not %d", len(g.dims)-1, dim)
	}
	if err != nil {
		return sentinel.ProcNull, sentinel.ProcNull, err
	}
	if g.periodic[dim] {
		by %= g.dims[dim] // the least int has no negative
	}
	return g.step(node, dim, -by), g.step(node, dim, by), nil
}

func (g *Grid) step(node, dim, by int) int {
	n, x := g.dims[dim], g.coord(node, dim)
	if !g.periodic[dim] && (by < -x || by >= n-x) {
		return sentinel.ProcNull
	}
	return node + ((x+by%n+n)%n-x)*g.strides[dim]
}

// Sub returns the grid of the kept dimensions, and the first node of the copy of it that holds node.
// The nodes of each copy keep their order.
func (g *Grid) Sub(node int, keep []bool) (sub *Grid, first int, err error) {
	if len(keep) != len(g.dims) {
		return nil, 0, fault.New(fault.Arg, "keep has %d entries for %d dimensions", len(keep), len(g.dims))
	}
	sub, first = new(Grid), node
	for dim, kept := range keep {
		if kept {
			sub.dims, sub.periodic = append(sub.dims, g.dims[dim]), append(sub.periodic, g.periodic[dim])
			first -= g.coord(node, dim) * g.strides[dim]
		}
	}
	sub.layOut()
	return sub, first, nil
}

// Reorder returns the rank that should play each node; see [Reorder].
func (g *Grid) Reorder(locations []Location) []int {
	var edges []Edge
	var axes [][]int
	for dim, n := range g.dims {
		if n == 1 {
			continue
		}
		axis := make([]int, g.size)
		for node := range axis {
			axis[node] = g.coord(node, dim)
			if next := g.step(node, dim, 1); next != sentinel.ProcNull {
				edges = append(edges, Edge{From: node, To: next})
			}
		}
		axes = append(axes, axis)
	}
	return reorder(edges, axes, locations[:g.size])
}

// A GridNode is a grid as one of its nodes sees it.
type GridNode struct {
	*Grid
	routes Routes
}

// Node returns the topology of the rank that plays node.
func (g *Grid) Node(node int) *GridNode {
	var r Routes
	for dim := range g.dims {
		r.Out = append(r.Out, g.step(node, dim, -1), g.step(node, dim, 1))
	}
	for block, neighbor := range r.Out {
		// We are on the plus side of the neighbour on our minus side, even if it is on both.
		r.In = append(r.In, Source{Rank: neighbor, Block: block ^ 1})
	}
	return &GridNode{g, r}
}

// Routes has two blocks for each dimension: the minus side, then the plus side.
func (n *GridNode) Routes() *Routes { return &n.routes }
