package collectives_test

import (
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestWhatGoesOutOnTheMinusSideArrivesOnThePlusSide(t *testing.T) {
	for _, want := range [][][]int{{{1, 0}}, {{11, 10}, {1, 0}}} {
		bothForms(t, len(want), func(t *testing.T, c *comm.Comm) {
			got := make([]int, 2)
			check.OK(t, collectives.NeighborAlltoall(ring(c), blocks(got, 2), [][]int{{10 * c.Rank()}, {10*c.Rank() + 1}}))
			check.Equal(t, got, want[c.Rank()])
		})
	}
}
