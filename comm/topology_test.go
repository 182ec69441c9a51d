package comm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func topologyKinds(c *comm.Comm) [3]bool {
	return [3]bool{c.Cart() != nil, c.Graph() != nil, c.DistGraph() != nil}
}

func TestOnlyDupCopiesATopology(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		for want, c := range []*comm.Comm{
			check.Must(world.CreateCart([]int{2}, nil, false)).Comm,
			check.Must(world.CreateGraph([][]int{{1}, {0}}, false)).Comm,
			check.Must(world.CreateDistGraph(nil, nil, false)).Comm,
			world,
		} {
			kinds := [3]bool{want == 0, want == 1, want == 2}
			check.Equal(t, topologyKinds(c), kinds)
			check.Equal(t, topologyKinds(check.Must(c.Dup())), kinds)
			check.Equal(t, topologyKinds(check.Must(c.Split(0, 0))), [3]bool{})
			check.Equal(t, topologyKinds(check.Must(c.Create(c.Group()))), [3]bool{})
			if cart := (&comm.Cart{Comm: c}); c.Cart() == nil {
				check.Is(t, check.Err(cart.Coords(0)), comm.ErrTopology, "not a grid")
				check.Is(t, check.Err(cart.RankAt(0)), comm.ErrTopology)
				check.Is(t, check.Err(cart.Sub(true)), comm.ErrTopology)
				check.Is(t, shiftError(cart, 0), comm.ErrTopology)
			}
			if graph := (&comm.Graph{Comm: c}); c.Graph() == nil {
				check.Is(t, check.Err(graph.Neighbors(0)), comm.ErrTopology, "not a graph")
			}
		}
	})
}

func TestTopologiesNeedALiveIntracommunicator(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		freed := check.Must(world.Dup())
		check.OK(t, freed.Free())
		for _, c := range []*comm.Comm{nil, freed, check.Must(comm.Self().CreateInter(0, world, 1-world.Rank(), 0))} {
			check.Equal(t, topologyKinds(c), [3]bool{})
			check.Is(t, check.Err(c.CreateCart([]int{1}, nil, false)), comm.ErrComm)
			check.Is(t, check.Err(c.CreateGraph(nil, false)), comm.ErrComm)
			check.Is(t, check.Err(c.CreateDistGraph(nil, nil, false)), comm.ErrComm)
			check.Is(t, check.Err(c.CreateDistGraphAdjacent(nil, nil, nil, false)), comm.ErrComm)
		}
	})
}

func TestAThousandGraphsOfEachKind(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		var alive []*comm.Comm
		for round := range 1000 {
			ring := []comm.Edge{{From: 0, To: 1, Weight: round}, {From: 1, To: 2}, {From: 2, To: 0}}
			in, out := edgesOf(world.Rank(), ring)
			general := check.Must(world.CreateDistGraph(out, nil, round%2 == 0))
			adjacent := check.Must(world.CreateDistGraphAdjacent(in, out, nil, round%2 == 0))
			hasEdges(t, general, ring)
			hasEdges(t, adjacent, ring)
			alive = append(alive, general.Comm, adjacent.Comm, check.Must(world.CreateGraph([][]int{{1}, {2}, {0}}, round%2 == 0)).Comm)
		}
		for _, c := range alive {
			check.Equal(t, check.Must(collectives.ScanOne(c, 1, collectives.Sum)), c.Rank()+1)
			check.OK(t, c.Free())
		}
	})
}

// meshEdges joins the nodes of a 2-D grid, which have the given names in row-major order.
func meshEdges(columns int, names []int) []comm.Edge {
	var edges []comm.Edge
	for i, name := range names {
		if i%columns > 0 {
			edges = append(edges, comm.Edge{From: names[i-1], To: name})
		}
		if i >= columns {
			edges = append(edges, comm.Edge{From: names[i-columns], To: name})
		}
	}
	return edges
}

// edgesBetweenNodes counts, on the last rank of c, the edges whose ends give different NUMA nodes.
func edgesBetweenNodes(c *comm.Comm, node int, edges []comm.Edge) (count int, err error) {
	nodes := make([]int, c.Size())
	nodes[c.Rank()] = node
	err = collectives.Scan(c, nodes, nodes, collectives.Sum)
	for _, e := range edges {
		if nodes[e.From] != nodes[e.To] {
			count++
		}
	}
	return count, err
}

func TestReorderRenumbersRealRanks(t *testing.T) {
	const rows, columns, ranks = 2, 8, 16
	for _, name := range []string{"intel-2-sockets-smt", "intel-4-nodes-interleaved-ids"} {
		t.Run(name, func(t *testing.T) {
			sysfs := machinetest.Load(t, name).FS
			t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, sysfs))
			placements := check.Must(check.Must(affinity.Read(sysfs)).Place(ranks, affinity.Policy{}))
			grid := meshEdges(columns, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
			shuffled := meshEdges(columns, rand.New(rand.NewPCG(1, 2)).Perm(ranks))
			neighbors := make([][]int, ranks)
			for _, e := range shuffled {
				neighbors[e.From] = append(neighbors[e.From], e.To)
			}

			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				gains := func(c *comm.Comm, edges []comm.Edge) {
					t.Helper()
					before := 0
					for _, e := range edges {
						if placements[e.From].NUMA != placements[e.To].NUMA {
							before++
						}
					}
					after := check.Must(edgesBetweenNodes(c, placements[world.Rank()].NUMA, edges))
					if c.Rank() == ranks-1 && after >= before {
						t.Errorf("%d edges cross between NUMA nodes, and %d without reordering", after, before)
					}
				}
				gains(check.Must(world.CreateCart([]int{rows, columns}, nil, true)).Comm, grid)
				gains(check.Must(world.CreateGraph(neighbors, true)).Comm, shuffled)

				general := check.Must(world.CreateDistGraph(shuffled[len(shuffled)*world.Rank()/ranks:len(shuffled)*(world.Rank()+1)/ranks], nil, true))
				gains(general.Comm, shuffled)
				hasEdges(t, general, shuffled)

				in, out := edgesOf(world.Rank(), shuffled)
				adjacent := check.Must(world.CreateDistGraphAdjacent(in, out, nil, true))
				gains(adjacent.Comm, shuffled)
				hasEdges(t, adjacent, shuffled)
			})
		})
	}
}
