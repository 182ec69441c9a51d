package affinity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func mustPlace(t *testing.T, m *Machine, ranks int, policy Policy) []Placement {
	t.Helper()
	placements, err := m.Place(ranks, policy)
	if err != nil || len(placements) != ranks {
		t.Fatalf("%d ranks: %d placements, %v", ranks, len(placements), err)
	}
	return placements
}

// describe lists each rank's CPUs, with a star where they are crowded.
func describe(placements []Placement) string {
	words := make([]string, len(placements))
	for i, p := range placements {
		words[i] = p.CPUs.String()
		if p.Crowded {
			words[i] += "*"
		}
	}
	return strings.Join(words, " ")
}

// hybrid has slow cores 0-3 and fast cores 4-5, one of which boosts a little higher.
func hybrid(speedFile string) fstest.MapFS {
	sysfs := machinetest.Shape{Cores: 6}.FS()
	for n, speed := range []string{"3900", "3900", "3900", "3900", "5000", "5200"} {
		sysfs[cpuFile(n, "cpu_capacity")] = &fstest.MapFile{Data: []byte("1024\n")}
		sysfs[cpuFile(n, speedFile)] = &fstest.MapFile{Data: []byte(speed + "\n")}
	}
	return sysfs
}

func TestPlace(t *testing.T) {
	twoCores := machinetest.Shape{Cores: 2}.FS()
	smt := machinetest.Shape{Cores: 2, Threads: 2}.FS()
	twoNodes := machinetest.Shape{Packages: 2, L3s: 2, Cores: 2}.FS()
	for _, test := range []struct {
		sysfs  fstest.MapFS
		policy Policy
		want   string
	}{
		{twoCores, Policy{}, "0-1"},
		{twoCores, Policy{}, "0* 0* 1"},
		{twoCores, Policy{}, "0* 0* 0* 0* 1* 1* 1* 1*"},
		{twoCores, Policy{Bind: None}, "0-1 0-1"},
		{twoCores, Policy{Bind: None}, "0-1* 0-1* 0-1*"},
		{smt, Policy{}, "0,2 1,3"},
		{smt, Policy{}, "0 2 1,3"},
		{smt, Policy{Bind: Core}, "0,2 0,2 1,3"},
		{smt, Policy{Bind: Thread}, "0 1"},
		{smt, Policy{Bind: Thread}, "0* 0* 2 1 3"},
		{twoNodes, Policy{}, "0-1 2-3 4-7"},
		{twoNodes, Policy{Map: NUMA}, "0-1 4-7 2-3"},
		{twoNodes, Policy{Bind: Core}, "0 1 2"},
		{twoNodes, Policy{Bind: Core, Map: L3}, "0 2 4 6 1"},
		{twoNodes, Policy{Bind: L3, Map: Package}, "0-1 4-5 0-1 4-5 2-3"},
		{twoNodes, Policy{Bind: NUMA}, "0-3 0-3 0-3 0-3 4-7"},
		{hybrid("cpu_capacity"), Policy{Bind: Core}, "4 5 0"},
		{hybrid("cpufreq/base_frequency"), Policy{}, "4 5 0 1 2 3"},
		{hybrid("cpufreq/cpuinfo_max_freq"), Policy{}, "0-1,4 2-3,5"},
	} {
		got := describe(mustPlace(t, mustRead(t, test.sysfs), len(strings.Fields(test.want)), test.policy))
		if got != test.want {
			t.Errorf("%+v: got %s, want %s", test.policy, got, test.want)
		}
	}
}

func TestPlaceRefuses(t *testing.T) {
	m := mustRead(t, machinetest.Shape{}.FS())
	for ranks, policy := range map[int]Policy{0: {}, -1: {}, 1 << 40: {}, 1: {Bind: None + 1}, 2: {Map: None}, 3: {Map: Thread}} {
		if _, err := m.Place(ranks, policy); err == nil {
			t.Errorf("%d ranks were placed by %+v", ranks, policy)
		}
	}
}

func TestQuota(t *testing.T) {
	m := mustRead(t, machinetest.Shape{Cores: 4}.FS())
	for quota, want := range map[float64]int{0.5: 1, 2: 2, 2.5: 2, 9: 4} {
		m.quota = quota
		if got := m.DefaultRanks(); got != want {
			t.Errorf("quota %v: %d ranks by default, want %d", quota, got, want)
		}
	}
	m.quota = 2
	if got := describe(mustPlace(t, m, 2, Policy{})) + " / " + describe(mustPlace(t, m, 3, Policy{})); got != "0-1 2-3 / 0-1* 2* 3*" {
		t.Errorf("got %s", got)
	}
}

func TestCPUsOfNoNodeAreUsed(t *testing.T) {
	sysfs := machinetest.Shape{Nodes: 2, Cores: 2}.FS()
	sysfs[nodeDir+"/online"].Data = []byte("1\n")
	got := mustPlace(t, mustRead(t, sysfs), 2, Policy{})
	if describe(got) != "0-1 2-3" || got[0].NUMA != 0 || got[1].NUMA != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestPlaceOnRealMachines(t *testing.T) {
	for _, name := range machinetest.Names {
		t.Run(name, func(t *testing.T) {
			m := mustRead(t, machinetest.Load(t, name).FS)
			cores := m.DefaultRanks()
			for _, ranks := range []int{1, 2, 3, 7, cores - 1, cores, cores + 1, 2*cores + 3} {
				checkPlacements(t, m, ranks)
			}
		})
	}
}

func TestPlaceOnRandomMachines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(n int) int { return 1 + random.IntN(n) }
	for range 150 {
		m := mustRead(t, machinetest.Shape{Packages: upTo(2), Nodes: upTo(3), L3s: upTo(2), Cores: upTo(4), Threads: upTo(3)}.FS())
		if kept := slices.DeleteFunc(m.CPUs(), func(int) bool { return upTo(3) == 1 }); len(kept) > 0 && upTo(3) > 1 {
			var err error
			if m, err = m.Restrict(kept); err != nil {
				t.Fatal(err)
			}
		}
		checkPlacements(t, m, upTo(m.DefaultRanks()))
		checkPlacements(t, m, upTo(2*len(m.cpus)))
	}
}

// checkPlacements holds every policy to the documented rules.
func checkPlacements(t *testing.T, m *Machine, ranks int) {
	t.Helper()
	cores, nodes := m.Domains(Core), groupCPUs(m.cpus, NUMA)
	for bind := Share; bind <= None; bind++ {
		for mapBy := Core; mapBy <= Package; mapBy++ {
			placements := mustPlace(t, m, ranks, Policy{bind, mapBy})
			require := func(ok bool, rule string) {
				if !ok {
					t.Fatalf("%d ranks bound to %v, mapped by %v: %s\n%s\n%v", ranks, bind, mapBy, rule, describe(placements), m)
				}
			}
			users := make(map[int]int)
			for _, p := range placements {
				for _, n := range p.CPUs {
					users[n]++
				}
			}
			var sizes []int
			for _, p := range placements {
				part, err := m.Restrict(p.CPUs)
				require(err == nil && slices.Equal(part.CPUs(), p.CPUs), "CPUs are a usable set")
				require(p.Node == part.cpus[0].id[NUMA], "Node is that of the first CPU")
				for level, id := range map[Level]int{Core: p.Core, L3: p.L3, NUMA: p.NUMA, Package: p.Package} {
					require((id == -1) == (len(groupCPUs(part.cpus, level)) > 1), "-1 marks a span")
					require(id != -1 || level != bind, "a rank is inside the domain that it is bound to")
				}
				require(p.Crowded == (users[p.CPUs[0]] > len(p.CPUs)), "Crowded counts the ranks on the CPUs")
				require(!p.Crowded || ranks > len(m.cpus), "spare threads are used before doubling up")
				require(bind != Share || ranks < len(nodes) || p.NUMA != -1, "no share crosses a node")
				sizes = append(sizes, part.DefaultRanks())
				if ranks <= len(cores) && (bind == Share || bind == Core) {
					require(users[p.CPUs[0]] == 1, "ranks have cores of their own")
					for _, core := range cores {
						require(p.CPUs.has(core[0]) == p.CPUs.has(core[len(core)-1]), "cores are whole")
					}
				}
			}
			if bind == Thread {
				for _, n := range m.CPUs() {
					require(users[n] == ranks/len(m.cpus) || users[n] == ranks/len(m.cpus)+1, "threads are evenly loaded")
				}
			}
			if bind == Share && mapBy == Core {
				require(len(users) == len(m.cpus), "shares cover the machine")
				if ranks < len(nodes) {
					require(slices.Max(sizes)-slices.Min(sizes) <= 1, "crossing shares are even")
				} else if ranks <= len(cores) {
					squares := 0
					for _, size := range sizes {
						squares += size * size
					}
					require(squares == leastSquares(nodes, ranks), "shares are as even as can be")
				}
			}
		}
	}
}

// leastSquares tries every number of shares in every node, for the least sum of squared sizes.
func leastSquares(nodes [][]cpu, ranks int) int {
	best := map[int]int{0: 0} // by the number of shares cut so far
	for _, node := range nodes {
		cores, next := len(groupCPUs(node, Core)), make(map[int]int)
		for before, sum := range best {
			for n := 1; n <= cores; n++ {
				total := sum
				for i := range n {
					total += ((cores + i) / n) * ((cores + i) / n)
				}
				if old, ok := next[before+n]; !ok || total < old {
					next[before+n] = total
				}
			}
		}
		best = next
	}
	return best[ranks]
}

func ExampleMachine_Place() {
	m, err := Read(machinetest.Shape{Packages: 2, Cores: 2, Threads: 2}.FS()) // or Current()
	if err != nil {
		panic(err)
	}
	fmt.Print(m)
	placements, err := m.Place(3, Policy{})
	if err != nil {
		panic(err)
	}
	for rank, p := range placements {
		fmt.Printf("rank %d: cpus %v node %d\n", rank, p.CPUs, p.Node)
	}
	// Output:
	// machine: cpus 0-7
	// ├─ package 0: cpus 0-1,4-5
	// │  └─ numa 0: cpus 0-1,4-5
	// │     └─ l3 0: cpus 0-1,4-5
	// │        ├─ core 0: cpus 0,4
	// │        └─ core 1: cpus 1,5
	// └─ package 1: cpus 2-3,6-7
	//    └─ numa 1: cpus 2-3,6-7
	//       └─ l3 1: cpus 2-3,6-7
	//          ├─ core 2: cpus 2,6
	//          └─ core 3: cpus 3,7
	// rank 0: cpus 0,4 node 0
	// rank 1: cpus 1,5 node 0
	// rank 2: cpus 2-3,6-7 node 1
}
