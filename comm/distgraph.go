package comm

import (
	"slices"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/elem"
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
	cr := creation{"CreateDistGraph", c.inner(), reorder}
	if failure := cr.checkParent(); failure != nil {
		return nil, opError(failure)
	}
	all := convertEdges[topo.Edge](edges)
	graph, failure := cr.distribute(all, all, topo.CheckEdges(all, c.Size()))
	return graph, opError(failure)
}

// CreateDistGraphAdjacent is [Comm.CreateDistGraph] where rank k of c lists the edges that enter and leave
// node k, in the order that they are to keep. Unless both ends of each edge list it, with the same weight,
// every rank gets [ErrTopology].
func (c *Comm) CreateDistGraphAdjacent(in, out []Edge, hints *info.Info, reorder bool) (*DistGraph, error) {
	defer observe.Begin().End("CreateDistGraphAdjacent")
	cr := creation{"CreateDistGraphAdjacent", c.inner(), reorder}
	if failure := cr.checkParent(); failure != nil {
		return nil, opError(failure)
	}
	entering, leaving := convertEdges[topo.Edge](in), convertEdges[topo.Edge](out)
	graph, failure := cr.distribute(entering, leaving, topo.CheckAdjacent(c.Rank(), entering, leaving, c.Size()))
	return graph, opError(failure)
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

// distribute tells the ends of the edges in toEnds, and the starts of those in toStarts, and makes their communicator.
func (cr creation) distribute(toEnds, toStarts []topo.Edge, err error) (*DistGraph, *fault.Failure) {
	if failure := cr.agree(0, err); failure != nil {
		return nil, failure
	}
	players, failure := cr.castDistributed(toStarts)
	if failure != nil {
		return nil, failure
	}
	in, failure := cr.deliver(players, toEnds, func(e topo.Edge) int { return e.To })
	if failure != nil {
		return nil, failure
	}
	out, failure := cr.deliver(players, toStarts, func(e topo.Edge) int { return e.From })
	if failure != nil {
		return nil, failure
	}
	claims, failure := exchangeByNode(cr, players, topo.Claims(out, len(players)))
	if failure != nil {
		return nil, failure
	}
	mine := slices.Index(players, cr.parent.Rank())
	node, err := topo.NewDistNode(mine, in, out, claims)
	made, failure := cr.parent.Split(cr.op, engine.Choice{Key: mine, Err: err})
	if failure != nil {
		return nil, failure
	}
	made.SetTopology(node)
	return &DistGraph{(*Comm)(made)}, nil
}

// castDistributed is cast for a graph that rank 0 must first collect.
func (cr creation) castDistributed(edges []topo.Edge) ([]int, *fault.Failure) {
	nodes := cr.parent.Size()
	if cr.reorder {
		var failure *fault.Failure
		if edges, failure = cr.deliver(topo.Identity(nodes), edges, func(topo.Edge) int { return 0 }); failure != nil {
			return nil, failure
		}
	}
	return cr.cast(nodes, func(locations []topo.Location) []int { return topo.Reorder(edges, locations) })
}

// deliver sends each edge to the player of the node that address names, and returns
// those sent to the caller, in the order of the parent's ranks.
func (cr creation) deliver(players []int, edges []topo.Edge, address func(topo.Edge) int) ([]topo.Edge, *fault.Failure) {
	byRank := make([][]topo.Edge, len(players))
	for _, e := range edges {
		if node := address(e); node != ProcNull {
			byRank[players[node]] = append(byRank[players[node]], e)
		}
	}
	received, failure := exchangeByNode(cr, topo.Identity(len(players)), byRank)
	return slices.Concat(received...), failure
}

// exchangeByNode sends parts[k] to the player of node k, and returns what each node's player sent.
func exchangeByNode[T any](cr creation, players []int, parts [][]T) ([][]T, *fault.Failure) {
	byRank := make([][]byte, len(players))
	for node, rank := range players {
		byRank[rank] = elem.Bytes(parts[node])
	}
	byRank, failure := cr.parent.AlltoallBytes(cr.op, byRank)
	if failure != nil {
		return nil, failure
	}
	received := make([][]T, len(players))
	for node, rank := range players {
		received[node] = elem.Slice[T](byRank[rank])
	}
	return received, nil
}
