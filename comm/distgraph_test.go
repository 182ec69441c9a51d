package comm_test

import (
	"slices"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// edgesOf returns those of edges that enter and leave node.
func edgesOf(node int, edges []comm.Edge) (in, out []comm.Edge) {
	for _, e := range edges {
		if e.To == node {
			in = append(in, e)
		}
		if e.From == node {
			out = append(out, e)
		}
	}
	return in, out
}

// hasEdges checks that the caller has the edges of the node that its rank in graph names.
func hasEdges(t *testing.T, graph *comm.DistGraph, all []comm.Edge) {
	t.Helper()
	wantIn, wantOut := edgesOf(graph.Rank(), all)
	for range 2 {
		in, out := graph.Edges()
		check.Equal(t, in, wantIn)
		check.Equal(t, out, wantOut)
		clear(in)
		clear(out)
	}
}

// oddEdges have repeats, a loop and open ends, and leave node 3 of 4 alone.
var oddEdges = []comm.Edge{
	{From: 2, To: 0, Weight: 7}, {From: 0, To: 1}, {From: 1, To: 1, Weight: 2}, {From: 0, To: 1},
	{From: 0, To: comm.ProcNull}, {From: 1, To: 0}, {From: comm.ProcNull, To: 2}, {From: 0, To: 1, Weight: 3},
}

func TestAnyRankMayDeclareAnyEdge(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		hints := info.New()
		check.OK(t, hints.Set("unknown", "ignored"))
		mine := [][]comm.Edge{nil, oddEdges[:2], {}, oddEdges[2:]}[world.Rank()]
		for _, reorder := range []bool{false, true} {
			graph := check.Must(world.CreateDistGraph(mine, hints, reorder))
			check.Equal(t, graph.Size(), 4)
			hasEdges(t, graph, oddEdges)
			hasEdges(t, check.Must(world.CreateDistGraph(nil, nil, reorder)), nil)
		}
	})
}

func TestAdjacentEdgesKeepEachRanksOrder(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		in, out := edgesOf(world.Rank(), oddEdges)
		slices.Reverse(in) // so the ends of repeated edges list their weights in different orders
		graph := check.Must(world.CreateDistGraphAdjacent(in, out, nil, false))
		gotIn, gotOut := graph.Edges()
		check.Equal(t, graph.Rank(), world.Rank())
		check.Equal(t, gotIn, in)
		check.Equal(t, gotOut, out)
	})
}

func TestDistGraphCreationFailsOnEveryRank(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		for _, reorder := range []bool{false, true} {
			for _, bad := range []comm.Edge{{To: 3}, {From: -1}, {To: 1, Weight: -1}, {From: comm.ProcNull, To: comm.ProcNull}} {
				edges := [][]comm.Edge{nil, {bad}, nil}[world.Rank()]
				check.Is(t, check.Err(world.CreateDistGraph(edges, nil, reorder)), comm.ErrArg, "rank 1")
			}

			edge := comm.Edge{From: 0, To: 1, Weight: 5}
			for _, test := range []struct {
				inOf1, outOf0 []comm.Edge
				class         error
				phrase        string
			}{
				{nil, []comm.Edge{edge}, comm.ErrTopology, "start lists 1, and their end 0"},
				{[]comm.Edge{edge}, nil, comm.ErrTopology, "start lists 0, and their end 1"},
				{[]comm.Edge{edge, edge}, []comm.Edge{edge}, comm.ErrTopology, "from 0 to 1"},
				{[]comm.Edge{{To: 1, Weight: 6}}, []comm.Edge{edge}, comm.ErrTopology, "[5], and their end [6]"},
				{[]comm.Edge{{To: 2}}, nil, comm.ErrArg, "does not end at rank 1"},
				{nil, []comm.Edge{{From: 2}}, comm.ErrArg, "does not start at rank 0"},
				{nil, []comm.Edge{{To: 3}}, comm.ErrArg, "ranks 0 to 2"},
			} {
				in, out := [][]comm.Edge{nil, test.inOf1, nil}[world.Rank()], [][]comm.Edge{test.outOf0, nil, nil}[world.Rank()]
				graph, err := world.CreateDistGraphAdjacent(in, out, nil, reorder)
				check.Is(t, err, test.class, test.phrase)
				check.Equal(t, graph, nil)
			}
		}
		check.Is(t, check.Err(world.CreateDistGraph(nil, nil, world.Rank() == 1)), comm.ErrMismatch)
	})
}
