package topo

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// A Graph is known whole to every rank. It may have loops, and repeated and one-way edges.
type Graph struct {
	neighbors [][]int
}

// NewGraph returns a graph of at most that many ranks, with its own copy of each node's neighbours.
func NewGraph(neighbors [][]int, ranks int) (*Graph, error) {
	nodes := len(neighbors)
	if nodes > ranks {
		return nil, fault.New(fault.Arg, "a graph of %d nodes is larger than the communicator's %d ranks", nodes, ranks)
	}
	g := &Graph{make([][]int, nodes)}
	for node, list := range neighbors {
		if i := slices.IndexFunc(list, func(n int) bool { return n < 0 || n >= nodes }); i >= 0 {
			return nil, fault.New(fault.Arg, "node %d has the neighbour %d, but the graph has nodes 0 to %d", node, list[i], nodes-1)
		}
		g.neighbors[node] = slices.Clone(list)
	}
	return g, nil
}

// Size is the number of nodes.
func (g *Graph) Size() int { return len(g.neighbors) }

// Digest tells graphs apart.
func (g *Graph) Digest() uint64 { return digest(g.neighbors...) }

// Neighbors returns a copy of a node's list.
func (g *Graph) Neighbors(node int) ([]int, error) {
	if node < 0 || node >= g.Size() {
		return nil, fault.New(fault.Rank, "the graph has ranks 0 to %d, not %d", g.Size()-1, node)
	}
	return slices.Clone(g.neighbors[node]), nil
}

// Reorder returns the rank that should play each node; see [Reorder].
func (g *Graph) Reorder(locations []Location) []int {
	var edges []Edge
	for node, list := range g.neighbors {
		for _, neighbor := range list {
			edges = append(edges, Edge{From: node, To: neighbor})
		}
	}
	return Reorder(edges, locations[:g.Size()])
}

// checkSymmetry looks at the whole graph, so that every rank comes to the same verdict.
func (g *Graph) checkSymmetry() error {
	listedBy := make([][]int, g.Size())
	for node, list := range g.neighbors {
		for _, neighbor := range list {
			listedBy[neighbor] = append(listedBy[neighbor], node)
		}
	}
	surplus := make([]int, g.Size()) // all zero again after each node that passes
	for node, list := range g.neighbors {
		for _, neighbor := range list {
			surplus[neighbor]++
		}
		for _, neighbor := range listedBy[node] {
			surplus[neighbor]--
		}
		if other := slices.IndexFunc(surplus, func(n int) bool { return n != 0 }); other >= 0 {
			return fault.New(fault.Topology, "the graph is not symmetric: nodes %d and %d do not list each other equally often", node, other)
		}
	}
	return nil
}

// A GraphNode is a graph as one of its nodes sees it.
type GraphNode struct {
	*Graph
	routes Routes
}

// Node returns the topology of the rank that plays node.
func (g *Graph) Node(node int) *GraphNode {
	r := Routes{Out: g.neighbors[node], Err: g.checkSymmetry()}
	if r.Err != nil {
		return &GraphNode{g, r}
	}
	paired := make([]int, g.Size()) // how much of each neighbour's list is used up
	for _, neighbor := range r.Out {
		block := paired[neighbor] + slices.Index(g.neighbors[neighbor][paired[neighbor]:], node)
		paired[neighbor] = block + 1
		r.In = append(r.In, Source{Rank: neighbor, Block: block})
	}
	return &GraphNode{g, r}
}

// Routes follow the node's list. Repeated edges pair up in list order.
func (n *GraphNode) Routes() *Routes { return &n.routes }
