package topo

import (
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// An Edge converts to comm.Edge. One of its ends may be sentinel.ProcNull.
type Edge struct{ From, To, Weight int }

// CheckEdges refuses edges that no graph of that many nodes can have.
func CheckEdges(edges []Edge, nodes int) error {
	valid := func(node int) bool { return node == sentinel.ProcNull || node >= 0 && node < nodes }
	for _, e := range edges {
		switch {
		case !valid(e.From) || !valid(e.To) || e.From == sentinel.ProcNull && e.To == sentinel.ProcNull:
			return fault.New(fault.Arg, "an edge leads from %d to %d, but the communicator has ranks 0 to %d", e.From, e.To, nodes-1)
		case e.Weight < 0:
			return fault.New(fault.Arg, "the edge from %d to %d has the negative weight %d", e.From, e.To, e.Weight)
		}
	}
	return nil
}

// CheckAdjacent is CheckEdges for the edges that enter and leave one node.
func CheckAdjacent(node int, in, out []Edge, nodes int) error {
	for _, e := range in {
		if e.To != node {
			return fault.New(fault.Arg, "the incoming edge from %d to %d does not end at rank %d", e.From, e.To, node)
		}
	}
	for _, e := range out {
		if e.From != node {
			return fault.New(fault.Arg, "the outgoing edge from %d to %d does not start at rank %d", e.From, e.To, node)
		}
	}
	return CheckEdges(slices.Concat(in, out), nodes)
}

// A Claim is what the start of an edge tells its end.
type Claim struct {
	Block  int // the edge's index among those that leave its start
	Weight int
}

// Claims sorts the edges that leave a node by where they end.
func Claims(out []Edge, nodes int) [][]Claim {
	claims := make([][]Claim, nodes)
	for block, e := range out {
		if e.To != sentinel.ProcNull {
			claims[e.To] = append(claims[e.To], Claim{block, e.Weight})
		}
	}
	return claims
}

// A DistNode is one node of a graph that no rank knows whole.
type DistNode struct {
	In, Out []Edge
	routes  Routes
}

// NewDistNode keeps a node's edges. It fails unless those that enter it are the ones that each node claims.
func NewDistNode(node int, in, out []Edge, claims [][]Claim, anyWeights bool) (*DistNode, error) {
	if err := checkClaims(node, in, claims, anyWeights); err != nil {
		return nil, err
	}
	n := &DistNode{In: in, Out: out}
	for _, e := range out {
		n.routes.Out = append(n.routes.Out, e.To)
	}
	paired := make([]int, len(claims))
	for _, e := range in {
		source := Source{Rank: e.From}
		if e.From != sentinel.ProcNull {
			source.Block = claims[e.From][paired[e.From]].Block
			paired[e.From]++
		}
		n.routes.In = append(n.routes.In, source)
	}
	return n, nil
}

// UnpairedNode keeps the edges of a node in a graph that NewDistNode refused at some node. Neighbour collectives fail with why.
func UnpairedNode(in, out []Edge, why error) *DistNode {
	return &DistNode{In: in, Out: out, routes: Routes{In: make([]Source, len(in)), Out: make([]int, len(out)), Err: why}}
}

// checkClaims lets the weights of repeated edges come in any order, as the standard does.
func checkClaims(node int, in []Edge, claims [][]Claim, anyWeights bool) error {
	listed := make([][]int, len(claims))
	for _, e := range in {
		if e.From != sentinel.ProcNull {
			listed[e.From] = append(listed[e.From], e.Weight)
		}
	}
	for from, ours := range listed {
		var theirs []int
		for _, claim := range claims[from] {
			theirs = append(theirs, claim.Weight)
		}
		slices.Sort(theirs)
		slices.Sort(ours)
		switch {
		case len(theirs) != len(ours):
			return fault.New(fault.Topology, "edges from %d to %d: their start lists %d, and their end %d", from, node, len(theirs), len(ours))
		case !anyWeights && !slices.Equal(theirs, ours):
			return fault.New(fault.Topology, "edges from %d to %d: their start gives the weights %v, and their end %v", from, node, theirs, ours)
		}
	}
	return nil
}

// Routes follow In and Out. Repeated edges pair up in list order.
func (n *DistNode) Routes() *Routes { return &n.routes }
