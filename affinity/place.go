package affinity

import (
	"cmp"
	"fmt"
	"slices"
)

// maxRanks keeps a mistaken count from exhausting memory.
const maxRanks = 1 << 16

// A Policy says where ranks go. The zero Policy gives neighbouring ranks neighbouring, even shares.
type Policy struct {
	// Bind is how much of the machine each rank may run on.
	//
	// Share cuts the cores into shares of whole cores, as even as can be while none crosses a NUMA
	// node; only with fewer ranks than nodes may one cross. Ranks that must share a core divide its threads.
	Bind Level
	// Map is the order in which ranks take cores. Core (or zero) packs consecutive ranks together;
	// L3, NUMA and Package deal them round those domains. Fast cores go first on hybrid chips.
	Map Level
}

// A Placement is where one rank runs.
type Placement struct {
	CPUs Set
	Node int // the NUMA node of the first CPU

	// The domain that holds all of CPUs at each level, or -1 if they span several. NUMA is
	// the kernel's node number, and the others are the number of the domain's lowest CPU.
	// CPUs that no node lists count as one more node, and a package without an L3 cache as one L3 group.
	Package, NUMA, L3, Core int

	// Crowded means that ranks must take turns on these CPUs, because more ranks may run
	// on them than there are CPUs, or because the cgroup's quota is short of the job's ranks.
	Crowded bool
}

// Place returns a placement for each of 1 to 65,536 ranks. Every core gets a rank before
// any gets two, and every hardware thread before any gets two.
// The CPUs of two ranks are either the same or disjoint.
func (m *Machine) Place(ranks int, policy Policy) ([]Placement, error) {
	policy.Map = cmp.Or(policy.Map, Core)
	switch {
	case ranks < 1 || ranks > maxRanks:
		return nil, fmt.Errorf("cannot place %d ranks: the number must be from 1 to %d", ranks, maxRanks)
	case policy.Bind < Share || policy.Bind > None:
		return nil, fmt.Errorf("cannot bind to %v", policy.Bind)
	case policy.Map < Core || policy.Map > Package:
		return nil, fmt.Errorf("cannot map by %v", policy.Map)
	}

	parts := m.bind(ranks, policy)
	users := make(map[int]int) // ranks on each part, by its first CPU
	for _, part := range parts {
		users[part[0].number()]++
	}
	placements := make([]Placement, ranks)
	for rank, part := range parts {
		first := slices.MinFunc(part, func(a, b cpu) int { return a.number() - b.number() })
		placements[rank] = Placement{
			CPUs:    numbers(part),
			Node:    first.id[NUMA],
			Package: commonID(part, Package),
			NUMA:    commonID(part, NUMA),
			L3:      commonID(part, L3),
			Core:    commonID(part, Core),
			Crowded: users[part[0].number()] > len(part) || m.quota > 0 && m.quota < float64(ranks),
		}
	}
	return placements, nil
}

// bind returns the CPUs of each rank.
func (m *Machine) bind(ranks int, policy Policy) [][]cpu {
	cores := m.cores()
	seats := seat(cores, ranks, policy.Map)
	switch {
	case policy.Bind == None:
		return slices.Repeat([][]cpu{m.cpus}, ranks)
	case policy.Bind == Share && ranks <= len(cores):
		return shareCores(cores, seats, policy.Map)
	case policy.Bind == Share:
		return shareThreads(cores, seats)
	}
	domains := make(map[int][]cpu)
	for _, c := range m.cpus {
		domains[c.id[policy.Bind]] = append(domains[c.id[policy.Bind]], c)
	}
	parts := make([][]cpu, ranks)
	for rank, s := range seats {
		parts[rank] = domains[s.id[policy.Bind]]
	}
	return parts
}

// seat gives each rank a hardware thread, which binding then widens.
func seat(cores []core, ranks int, mapBy Level) []cpu {
	order := interleave(interleave(groupCores(cores, mapBy)))
	seats := make([]cpu, ranks)
	for rank := range seats {
		seats[rank] = order[rank%len(order)]
	}
	if mapBy == Core {
		// Renumber, so that the ranks on one core are consecutive.
		position := make(map[int]int)
		for i, c := range slices.Concat(cores...) {
			position[c.number()] = i
		}
		slices.SortFunc(seats, func(a, b cpu) int { return position[a.number()] - position[b.number()] })
	}
	return seats
}

// interleave returns the first item of each list, then the second of each that has one, and so on.
func interleave[List ~[]T, T any](lists []List) []T {
	var items []T
	for i, more := 0, true; more; i++ {
		more = false
		for _, list := range lists {
			if i < len(list) {
				items, more = append(items, list[i]), true
			}
		}
	}
	return items
}

func commonID(cpus []cpu, level Level) int {
	id := cpus[0].id[level]
	if slices.ContainsFunc(cpus, func(c cpu) bool { return c.id[level] != id }) {
		return -1
	}
	return id
}
