package comm

import (
	"slices"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/topo"
)

// A DistGraph is a communicator whose ranks are the nodes of a directed graph, of which each
// knows only its own edges. Pass its Comm to calls.
type DistGraph struct{ *Comm }

// An Edge leads from one node to another, or to itself. One end may be [ProcNull].
//
// Weight is not negative, and says how much traffic the edge carries: in reordering,
// an edge of weight w counts as w edges, and as at least one.
type Edge struct{ From, To, Weight int }

// DistGraph returns c as a distributed graph, or nil if it is not one.
func (c *Comm) DistGraph() *DistGraph {
	if _, ok := c.inner().Topology().(*topo.DistNode); !ok {
		return nil
	}
	return &DistGraph{c}
}

// CreateDistGraph makes every rank of c a node of a graph. It is collective. Any rank may declare any edge,
// and repeated edges all count. Each node's edges are ordered by the rank that declared them, then as given.
// No hint has any effect.
//
// Rank k of the result has the edges of node k. With reorder, as in [Comm.CreateCart], it need not be rank k of c.
func (c *Comm) CreateDistGraph(edges []Edge, hints *info.Info, reorder bool) (*DistGraph, error) {
	defer observe.Begin().End("CreateDistGraph")
	call := construct.TopologyCall{Op: "CreateDistGraph", Parent: c.inner(), Reorder: reorder}
	if failure := call.CheckParent(); failure != nil {
		return nil, opError(failure)
	}
	all := convertEdges[topo.Edge](edges)
	return newDistGraph(call.CreateDistGraph(all, all, topo.CheckEdges(all, c.Size())))
}

// CreateDistGraphAdjacent is [Comm.CreateDistGraph] where rank k of c lists the edges that enter and leave
// node k, in the order that they are to keep. Unless both ends of each edge list it, with the same weight,
// every rank gets [ErrTopology].
func (c *Comm) CreateDistGraphAdjacent(in, out []Edge, hints *info.Info, reorder bool) (*DistGraph, error) {
	defer observe.Begin().End("CreateDistGraphAdjacent")
	call := construct.TopologyCall{Op: "CreateDistGraphAdjacent", Parent: c.inner(), Reorder: reorder}
	if failure := call.CheckParent(); failure != nil {
		return nil, opError(failure)
	}
	entering, leaving := convertEdges[topo.Edge](in), convertEdges[topo.Edge](out)
	return newDistGraph(call.CreateDistGraph(entering, leaving, topo.CheckAdjacent(c.Rank(), entering, leaving, c.Size())))
}

// Edges returns the edges that enter and leave the caller, in slices that it may change.
// Their order is that of the blocks of a neighbour collective.
func (g *DistGraph) Edges() (in, out []Edge) {
	node, ok := g.inner().Topology().(*topo.DistNode)
	if !ok {
		return nil, nil
	}
	return convertEdges[Edge](node.In), convertEdges[Edge](node.Out)
}

func convertEdges[To, From Edge | topo.Edge](edges []From) []To {
	converted := slices.Grow([]To(nil), len(edges))
	for _, e := range edges {
		converted = append(converted, To(e))
	}
	return converted
}

func newDistGraph(c *engine.Comm, failure *fault.Failure) (*DistGraph, error) {
	if failure != nil {
		return nil, opError(failure)
	}
	return &DistGraph{(*Comm)(c)}, nil
}
