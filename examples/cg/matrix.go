package main

import (
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// A matrix is one rank's rows of a network's conductance matrix.
type matrix struct {
	graph       *comm.DistGraph
	first, rows int

	diagonal []float64
	starts   []int // row i has entries[starts[i]:starts[i+1]]
	entries  []entry

	// operand is what multiply reads: this rank's elements, and then its ghosts, which are other ranks'.
	operand  []float64
	incoming [][]float64 // the ghosts, by edge in
	wanted   [][]int     // the nodes whose elements leave, by edge out
	outgoing [][]float64
}

// An entry lies off the diagonal. Its column is an index into the operand.
type entry struct {
	column int
	value  float64
}

// rowsOf returns the first of a rank's rows, and the first after them.
func rowsOf(net network, rank, ranks int) (first, end int) {
	return net.nodes() * rank / ranks, net.nodes() * (rank + 1) / ranks
}

// border lists, in order, the nodes of rank from that are wired to those of rank to.
func border(net network, from, to, ranks int) (nodes []int) {
	if from == to {
		return nil
	}
	first, end := rowsOf(net, from, ranks)
	toFirst, toEnd := rowsOf(net, to, ranks)
	for node := first; node < end; node++ {
		for far := range net.wires(node) {
			if toFirst <= far && far < toEnd {
				nodes = append(nodes, node)
				break
			}
		}
	}
	return nodes
}

// newMatrix is collective. The caller frees the matrix's graph.
func newMatrix(world *comm.Comm, net network) (*matrix, error) {
	ranks := world.Size()
	var edges []comm.Edge
	for to := range ranks {
		if n := len(border(net, world.Rank(), to, ranks)); n > 0 {
			edges = append(edges, comm.Edge{From: world.Rank(), To: to, Weight: n})
		}
	}
	graph, err := world.CreateDistGraph(edges, nil, true)
	if err != nil {
		return nil, err
	}
	// The ranks may have been renumbered, so only now is it known which rows are ours.
	first, end := rowsOf(net, graph.Rank(), ranks)
	a := &matrix{graph: graph, first: first, rows: end - first}
	a.fill(net, a.connect(net))
	return a, nil
}

// connect makes the buffers for each edge, and returns the column of each ghost node.
func (a *matrix) connect(net network) (columns map[int]int) {
	in, out := a.graph.Edges()
	columns = make(map[int]int)
	for _, e := range in {
		for _, node := range border(net, e.From, e.To, a.graph.Size()) {
			columns[node] = a.rows + len(columns)
		}
	}
	a.operand = make([]float64, a.rows+len(columns))
	ghosts := a.operand[a.rows:]
	for _, e := range in {
		a.incoming, ghosts = append(a.incoming, ghosts[:e.Weight]), ghosts[e.Weight:]
	}
	for _, e := range out {
		a.wanted = append(a.wanted, border(net, e.From, e.To, a.graph.Size()))
		a.outgoing = append(a.outgoing, make([]float64, e.Weight))
	}
	return columns
}

func (a *matrix) fill(net network, ghostColumns map[int]int) {
	a.diagonal, a.starts = make([]float64, a.rows), make([]int, a.rows+1)
	for row := range a.rows {
		for node, conductance := range net.wires(a.first + row) {
			a.diagonal[row] += conductance
			if column, isGhost := ghostColumns[node]; isGhost {
				a.entries = append(a.entries, entry{column, -conductance})
			} else if node != ground {
				a.entries = append(a.entries, entry{node - a.first, -conductance})
			}
		}
		a.starts[row+1] = len(a.entries)
	}
}

// tabulate returns f of each of this rank's nodes.
func (a *matrix) tabulate(f func(node int) float64) []float64 {
	v := make([]float64, a.rows)
	for row := range v {
		v[row] = f(a.first + row)
	}
	return v
}

// multiply sets dst to this rank's part of the matrix times x. It is collective.
func (a *matrix) multiply(dst, x []float64) error {
	for edge, nodes := range a.wanted {
		for i, node := range nodes {
			a.outgoing[edge][i] = x[node-a.first]
		}
	}
	if err := collectives.NeighborAlltoall(a.graph.Comm, a.incoming, a.outgoing); err != nil {
		return err
	}
	copy(a.operand, x)
	for row := range dst {
		sum := a.diagonal[row] * x[row]
		for _, e := range a.entries[a.starts[row]:a.starts[row+1]] {
			sum += e.value * a.operand[e.column]
		}
		dst[row] = sum
	}
	return nil
}

// dot returns the product of two distributed vectors. All ranks get the same bits, so they take the same branches.
func (a *matrix) dot(x, y []float64) (float64, error) {
	sum := 0.0
	for i := range x {
		sum += x[i] * y[i]
	}
	return collectives.AllreduceOne(a.graph.Comm, sum, collectives.Sum)
}
