package main

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func TestAnyNumberOfRanksFindsTheVoltages(t *testing.T) {
	// On several NUMA nodes, the ranks may be renumbered.
	t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, machinetest.Shape{Nodes: 4, Cores: 4}.FS()))
	for _, ranks := range []int{1, 2, 3, 5, 8, 12} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				for _, net := range []network{{1}, {2}, {5}, {23}} {
					a := check.Must(newMatrix(world, net))
					x, _, err := solve(a, a.tabulate(net.current), net.maxIterations())
					check.OK(t, err)
					for row, want := range a.tabulate(net.voltage) {
						if miss := math.Abs(x[row] - want); miss > 1e-7 || math.IsNaN(miss) {
							t.Fatalf("size %d: node %d has %v volts, want %v", net.size, a.first+row, x[row], want)
						}
					}
					check.OK(t, a.graph.Free())
				}
			})
		})
	}
}

func TestEveryRankHearsOfAFailure(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		net := network{10}
		a := check.Must(newMatrix(world, net))
		currents := a.tabulate(net.current)
		_, _, err := solve(a, currents, 3)
		check.Is(t, err, errStalled, "3 iterations")
		for _, fault := range []float64{1e-5, math.NaN()} {
			x := a.tabulate(net.voltage)
			if world.Rank() == 1 {
				x[0] += fault
			}
			check.Is(t, check.Err(verify(a, net, x, currents)), errWrong)
		}
	})
}

func TestRankZeroReports(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		var stdout strings.Builder
		check.OK(t, cg(world, []string{"-size", "40"}, &stdout))
		check.Equal(t, strings.HasPrefix(stdout.String(), "solved 40×40 nodes in "), world.Rank() == 0)
	})
}

func TestBadOptions(t *testing.T) {
	for args, want := range map[string]string{"-size=0": "from 1", "-size=4097": "to 4096", "-size=big": "invalid", "mesh": "unexpected"} {
		if _, err := parseOptions([]string{args}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("cg %s: got %v, want an error with %q", args, err, want)
		}
	}
	check.Is(t, check.Err(parseOptions([]string{"-h"})), flag.ErrHelp)
}
