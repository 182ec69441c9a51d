package topo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func locate(machine *affinity.Machine, ranks int, mapBy affinity.Level) []Location {
	var locations []Location
	for _, p := range check.Must(machine.Place(ranks, affinity.Policy{Map: mapBy})) {
		locations = append(locations, Location{0, int32(p.Package), int32(p.NUMA), int32(p.L3)})
	}
	return locations
}

// crossings counts the edges between domains at level, and checks that each rank plays one node.
func crossings(t *testing.T, edges []Edge, locations []Location, players []int, level int) int {
	t.Helper()
	check.Equal(t, slices.Sorted(slices.Values(players)), Identity(len(locations)))
	count := 0
	for _, e := range edges {
		if from, to := locations[players[e.From]], locations[players[e.To]]; from[0] != to[0] || from[level] != to[level] {
			count += max(1, e.Weight)
		}
	}
	return count
}

// mesh lists the edges of a 2-D grid whose nodes have the given names in row-major order.
func mesh(columns int, names []int) []Edge {
	var edges []Edge
	for i, name := range names {
		if (i+1)%columns != 0 {
			edges = append(edges, Edge{From: name, To: names[i+1]})
		}
		if i+columns < len(names) {
			edges = append(edges, Edge{From: name, To: names[i+columns]})
		}
	}
	return edges
}

func TestReorderOnRealMachines(t *testing.T) {
	for _, name := range machinetest.Names {
		t.Run(name, func(t *testing.T) {
			machine := check.Must(affinity.Read(machinetest.Load(t, name).FS))
			ranks := len(machine.CPUs())
			dims := []int{0, 0}
			check.OK(t, FillDims(ranks, dims))
			slices.Reverse(dims) // long rows, which consecutive ranks cut badly
			grid := mesh(dims[1], Identity(ranks))
			shuffled := mesh(dims[1], rand.New(rand.NewPCG(1, 2)).Perm(ranks))

			for _, mapBy := range []affinity.Level{affinity.Core, affinity.NUMA} {
				locations := locate(machine, ranks, mapBy)
				compare := func(shape string, edges []Edge, players []int, mustGain bool) {
					before, after := crossings(t, edges, locations, Identity(ranks), numaLevel), crossings(t, edges, locations, players, numaLevel)
					t.Logf("%v %s, mapped by %v: %d edges between NUMA nodes, then %d", dims, shape, mapBy, before, after)
					if after > before || mustGain && before > 0 && after == before {
						t.Error("reordering gained nothing")
					}
				}
				// Two halves of a square are already the best.
				canGain := mapBy == affinity.NUMA || len(machine.Domains(affinity.NUMA)) > 2
				compare("grid", grid, check.Must(NewGrid(dims, nil, ranks)).Reorder(locations), canGain)
				compare("shuffled graph", shuffled, Reorder(shuffled, locations), true)
			}
		})
	}
}

func TestReorderNeverLosesAndAlwaysRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		locations := make([]Location, 1+random.IntN(24))
		for rank := range locations {
			// The levels need not nest, and some are unknown.
			locations[rank] = Location{random.Int32N(5) / 4, random.Int32N(3) - 1, random.Int32N(4) - 1, random.Int32N(3) - 1}
		}
		edges := make([]Edge, random.IntN(60))
		heaviest := 1 + 9*random.IntN(2)
		for i := range edges {
			edges[i] = Edge{random.IntN(len(locations)), random.IntN(len(locations)), random.IntN(heaviest)}
		}
		players := Reorder(edges, locations)
		check.Equal(t, Reorder(edges, locations), players)
		if crossings(t, edges, locations, players, numaLevel) > crossings(t, edges, locations, Identity(len(locations)), numaLevel) {
			t.Fatalf("%v is worse than the identity for %v on %v", players, edges, locations)
		}
	}
}

func TestReorderKeepsHeavyEdgesInside(t *testing.T) {
	locations := []Location{{numaLevel: 0}, {numaLevel: 0}, {numaLevel: 1}, {numaLevel: 1}}
	heavy := []Edge{{1, 2, math.MaxInt}, {3, 0, math.MaxInt}}
	players := Reorder(append([]Edge{{0, 1, 1}, {2, 3, 1}, {0, none, 1}}, heavy...), locations)
	check.Equal(t, crossings(t, heavy, locations, players, numaLevel), 0)
}

func TestReorderLeavesAGoodNumberingAlone(t *testing.T) {
	locations := largeMachine()
	check.Equal(t, check.Must(NewGrid([]int{1024}, []bool{true}, 1024)).Reorder(locations), Identity(1024))
	check.Equal(t, Reorder(nil, locations), Identity(1024))
}

func largeMachine() []Location {
	return locate(check.Must(affinity.Read(machinetest.Shape{Packages: 4, Nodes: 4, L3s: 4, Cores: 16}.FS())), 1024, affinity.Core)
}

func TestReorderCutsALargeGridIntoSquares(t *testing.T) {
	locations, edges := largeMachine(), mesh(32, Identity(1024))
	players := check.Must(NewGrid([]int{32, 32}, nil, 1024)).Reorder(locations)
	for level, cuts := range map[int]int{packageLevel: 1, numaLevel: 3, l3Level: 7} {
		check.Equal(t, crossings(t, edges, locations, players, level), 2*cuts*32)
	}

	shuffled := mesh(32, rand.New(rand.NewPCG(5, 6)).Perm(1024))
	if got, squares := crossings(t, shuffled, locations, Reorder(shuffled, locations), numaLevel), 2*3*32; got > squares*3/2 {
		t.Errorf("shuffled, it has %d edges between NUMA nodes, where squares have %d", got, squares)
	}
}

func BenchmarkReorder1024(b *testing.B) {
	var complete []Edge
	for from := range 1024 {
		for to := range from {
			complete = append(complete, Edge{from, to, from ^ to})
		}
	}
	locations := largeMachine()
	for name, edges := range map[string][]Edge{"mesh": mesh(32, rand.New(rand.NewPCG(5, 6)).Perm(1024)), "complete": complete} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Reorder(edges, locations)
			}
		})
	}
}
