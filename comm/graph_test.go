package comm_test

import (
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestGraphReportsNeighborsAsGiven(t *testing.T) {
	commtest.Run(t, 5, func(t *testing.T, world *comm.Comm) {
		for _, neighbors := range [][][]int{
			{{1, 3}, {0}, {3}, {0, 2}},
			{{2, 0, 1, 2}, nil, {1}}, // a loop, a repeat and one-way edges
			{},
		} {
			for _, reorder := range []bool{false, true} {
				graph := check.Must(world.CreateGraph(neighbors, reorder))
				if world.Rank() >= len(neighbors) {
					check.Equal(t, graph, nil)
					check.Is(t, check.Err(graph.Neighbors(0)), comm.ErrComm)
					check.Equal(t, graph.Free(), (*comm.Comm)(nil).Free())
					continue
				}
				check.Equal(t, graph.Size(), len(neighbors))
				for rank, want := range neighbors {
					clear(check.Must(graph.Neighbors(rank)))
					check.Equal(t, check.Must(graph.Neighbors(rank)), want)
				}
				check.Is(t, check.Err(graph.Neighbors(len(neighbors))), comm.ErrRank)
				check.Is(t, check.Err(graph.Neighbors(-1)), comm.ErrRank)
			}
		}
	})
}

func TestGraphKeepsItsOwnCopy(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		neighbors := [][]int{{1}, {0}}
		graph := check.Must(world.CreateGraph(neighbors, false))
		neighbors[0][0] = 0
		check.Equal(t, check.Must(graph.Neighbors(0)), []int{1})
	})
}

func TestGraphCreationFailsOnEveryRank(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		for _, test := range []struct {
			neighbors [][]int
			class     error
		}{
			{make([][]int, 4), comm.ErrArg},
			{[][]int{{1}, {2}}, comm.ErrArg},
			{[][]int{{1}, {-1}}, comm.ErrArg},
			{[][]int{{1, 0}, {}}, comm.ErrMismatch},
			{nil, comm.ErrMismatch},
		} {
			if world.Rank() != 2 {
				test.neighbors = [][]int{{1}, {0}}
			}
			graph, err := check.Must(world.Dup()).CreateGraph(test.neighbors, true)
			check.Is(t, err, test.class, "CreateGraph")
			check.Equal(t, graph, nil)
		}
	})
}
