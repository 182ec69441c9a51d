package topo

import (
	"testing"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/testing/check"
)

const none = sentinel.ProcNull

func TestGridRoutesLandOnTheOppositeSide(t *testing.T) {
	grid := check.Must(NewGrid([]int{1, 2, 3}, []bool{true, true, false}, 6))
	check.Equal(t, grid.Node(0).Routes(), &Routes{
		Out: []int{0, 0, 3, 3, none, 1},
		In:  []Source{{0, 1}, {0, 0}, {3, 3}, {3, 2}, {none, 5}, {1, 4}},
	})
	check.Equal(t, check.Must(NewGrid(nil, nil, 1)).Node(0).Routes(), &Routes{})
}

func TestRepeatedGraphEdgesPairUpInListOrder(t *testing.T) {
	graph := check.Must(NewGraph([][]int{{1, 0, 2, 1, 0}, {2, 0, 0}, {0, 1}}, 3))
	check.Equal(t, graph.Node(0).Routes(), &Routes{
		Out: []int{1, 0, 2, 1, 0},
		In:  []Source{{1, 1}, {0, 1}, {2, 0}, {1, 2}, {0, 4}},
	})
	check.Equal(t, graph.Node(1).Routes().In, []Source{{2, 1}, {0, 0}, {0, 3}})
}

func TestAnAsymmetricGraphHasNoRoutesOnAnyNode(t *testing.T) {
	for _, neighbors := range [][][]int{{{}, {2}, {}}, {{}, {}, {1}}, {{}, {2, 2}, {1}}} {
		for node := range 3 {
			check.Is(t, check.Must(NewGraph(neighbors, 3)).Node(node).Routes().Err, fault.Topology, "nodes 1 and 2")
		}
	}
}

func TestDistributedRoutes(t *testing.T) {
	from0 := []Edge{{0, none, 0}, {0, 1, 5}, {0, 0, 0}, {0, 1, 6}}
	from1 := []Edge{{1, 0, 0}, {1, 1, 0}}
	claims := [][]Claim{Claims(from0, 2)[1], Claims(from1, 2)[1]}
	node := check.Must(NewDistNode(1, []Edge{{0, 1, 6}, {1, 1, 0}, {none, 1, 0}, {0, 1, 5}}, from1, claims, false))
	check.Equal(t, node.Routes(), &Routes{Out: []int{0, 1}, In: []Source{{0, 1}, {1, 1}, {none, 0}, {0, 3}}})
}
