package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/topo"
)

// readGraph takes the running totals of the nodes' degrees, and their neighbours end to end.
func readGraph(nodes int, index, edges array) (neighbors [][]int) {
	totals := append([]int{0}, index.read(nodes)...)
	if !slices.IsSorted(totals) {
		raise(MPI_ERR_ARG, "index holds running totals, and so cannot fall")
	}
	all := edges.read(totals[nodes])
	for node := range nodes {
		neighbors = append(neighbors, all[totals[node]:totals[node+1]])
	}
	return neighbors
}

func GraphCreate(c *communicator, nodes int, index, edges array, reorder bool) handle {
	graph := got(c.CreateGraph(readGraph(nodes, index, edges), reorder))
	if graph == nil {
		return MPI_COMM_NULL
	}
	return c.child(graph.Comm).handle
}

func GraphMap(c *communicator, nodes int, index, edges array) int {
	return c.mapped(got(topo.NewGraph(readGraph(nodes, index, edges), c.Size())).Size())
}

func (c *communicator) wholeGraph() (totals, edges []int) {
	for node := range c.Size() {
		edges = append(edges, got(c.graph().Neighbors(node))...)
		totals = append(totals, len(edges))
	}
	return totals, edges
}

func GraphdimsGet(c *communicator) (nodes, edges int) {
	totals, all := c.wholeGraph()
	return len(totals), len(all)
}

func GraphGet(c *communicator, indexRoom, edgeRoom int, index, edges array) {
	totals, all := c.wholeGraph()
	index.fill(indexRoom, totals)
	edges.fill(edgeRoom, all)
}

func GraphNeighborsCount(c *communicator, rank int) int { return len(got(c.graph().Neighbors(rank))) }

func GraphNeighbors(c *communicator, rank, room int, neighbors array) {
	neighbors.fill(room, got(c.graph().Neighbors(rank)))
}

// weigh gives edges their weights.
func weigh(edges []comm.Edge, weights array) []comm.Edge {
	if weights.address == MPI_UNWEIGHTED {
		return edges
	}
	if weights.address == MPI_WEIGHTS_EMPTY && len(edges) > 0 {
		raise(MPI_ERR_ARG, "%s is MPI_WEIGHTS_EMPTY, and there are %d edges", weights.name, len(edges))
	}
	for i, weight := range weights.read(len(edges)) {
		edges[i].Weight = weight
	}
	return edges
}

func (c *communicator) madeDistGraph(graph *comm.DistGraph, weights array) handle {
	child := c.child(graph.Comm)
	child.unweighted = weights.address == MPI_UNWEIGHTED
	return child.handle
}

func DistGraphCreate(c *communicator, n int, sources, degrees, destinations, weights array, hints *info.Info, reorder bool) handle {
	var edges []comm.Edge
	counts := degrees.read(n)
	for i, source := range sources.read(n) {
		destinations.holding(counts[i])
		for range counts[i] {
			edges = append(edges, comm.Edge{From: source, To: destinations.at(len(edges))})
		}
	}
	return c.madeDistGraph(got(c.CreateDistGraph(weigh(edges, weights), hints, reorder)), weights)
}

func DistGraphCreateAdjacent(c *communicator, ins int, sources, inWeights array, outs int, destinations, outWeights array, _ *info.Info, reorder bool) handle {
	if (inWeights.address == MPI_UNWEIGHTED) != (outWeights.address == MPI_UNWEIGHTED) {
		raise(MPI_ERR_TOPOLOGY, "only one of the two lists of weights is MPI_UNWEIGHTED")
	}
	in := convert(sources.read(ins), func(rank int) comm.Edge { return comm.Edge{From: rank, To: c.Rank()} })
	out := convert(destinations.read(outs), func(rank int) comm.Edge { return comm.Edge{From: c.Rank(), To: rank} })
	inner := func(e comm.Edge) topo.Edge { return topo.Edge(e) }
	entering, leaving := convert(weigh(in, inWeights), inner), convert(weigh(out, outWeights), inner)
	// Other libraries never compare the ends of an edge, and programs have come to rely on it.
	call := construct.TopologyCall{Op: "CreateDistGraphAdjacent", Parent: c.engine(), Reorder: reorder, Lenient: true}
	defer observe.Begin().End(call.Op)
	succeed(call.CheckParent())
	graph, failure := call.CreateDistGraph(entering, leaving, topo.CheckAdjacent(c.Rank(), entering, leaving, c.Size()))
	succeed(failure)
	return c.madeDistGraph(&comm.DistGraph{Comm: (*comm.Comm)(graph)}, inWeights)
}

func DistGraphNeighborsCount(c *communicator) (ins, outs int, weighted bool) {
	in, out := c.distGraph().Edges()
	return len(in), len(out), !c.unweighted
}

func DistGraphNeighbors(c *communicator, inRoom int, sources, inWeights array, outRoom int, destinations, outWeights array) {
	list := func(edges []comm.Edge, room int, ranks, weights array, end func(comm.Edge) int) {
		requireNotNegative(MPI_ERR_ARG, "the room in "+ranks.name, room)
		edges = edges[:min(len(edges), room)]
		ranks.write(convert(edges, end))
		if !c.unweighted && weights.address != MPI_UNWEIGHTED && weights.address != MPI_WEIGHTS_EMPTY {
			weights.write(convert(edges, func(e comm.Edge) int { return e.Weight }))
		}
	}
	in, out := c.distGraph().Edges()
	list(in, inRoom, sources, inWeights, func(e comm.Edge) int { return e.From })
	list(out, outRoom, destinations, outWeights, func(e comm.Edge) int { return e.To })
}
