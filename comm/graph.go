package comm

import (
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/topo"
)

// A Graph is a communicator whose ranks are the nodes of a graph that each knows whole. Pass its Comm to calls.
type Graph struct{ *Comm }

// Graph returns c as a graph, or nil if [Comm.CreateGraph] did not give it one.
func (c *Comm) Graph() *Graph {
	if _, ok := c.inner().Topology().(*topo.GraphNode); !ok {
		return nil
	}
	return &Graph{c}
}

// CreateGraph makes the first len(neighbors) ranks of c the nodes of a graph, and gives the others nil.
// It is collective, and all ranks pass the same arguments. Loops, and repeated and one-way edges, are allowed,
// but neighbour collectives need every two nodes to list each other equally often.
//
// Rank k of the result has the neighbours neighbors[k]. With reorder, as in [Comm.CreateCart], it need not be rank k of c.
func (c *Comm) CreateGraph(neighbors [][]int, reorder bool) (*Graph, error) {
	defer observe.Begin().End("CreateGraph")
	call := construct.TopologyCall{Op: "CreateGraph", Parent: c.inner(), Reorder: reorder}
	if failure := call.CheckParent(); failure != nil {
		return nil, opError(failure)
	}
	graph, err := topo.NewGraph(neighbors, c.Size())
	made, failure := call.Create(graph, err)
	if made == nil {
		return nil, opError(failure)
	}
	made.SetTopology(graph.Node(made.Rank()))
	return &Graph{(*Comm)(made)}, nil
}

func (g *Graph) comm() *Comm {
	if g == nil {
		return nil
	}
	return g.Comm
}

// Free is [Comm.Free], and may be deferred on a spare rank too, whose Graph is nil.
func (g *Graph) Free() error { return g.comm().Free() }

// Neighbors returns the neighbours of any rank in the order given, in a slice that the caller may change.
func (g *Graph) Neighbors(rank int) ([]int, error) {
	graph, err := topologyOf[*topo.GraphNode](g.comm(), "Neighbors", "graph")
	if err != nil {
		return nil, err
	}
	neighbors, err := graph.Neighbors(rank)
	return neighbors, g.queryError("Neighbors", err)
}
