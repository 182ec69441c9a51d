package mapping

import (
	"slices"

	"github.com/shmpi/shmpi/affinity"
)

// units returns the cores or the hardware threads, with neighbours next to each other. Scripts number them in this order.
func units(m *affinity.Machine, threads bool) []affinity.Set {
	placements, _ := m.Place(len(m.CPUs()), affinity.Policy{Bind: affinity.Core}) // fails only for bad arguments
	cores := slices.CompactFunc(CPUsOf(placements), slices.Equal)
	if !threads {
		return cores
	}
	var single []affinity.Set
	for _, cpu := range slices.Concat(cores...) {
		single = append(single, affinity.Set{cpu})
	}
	return single
}

// domains takes a machine that lists none at a level for one.
func domains(m *affinity.Machine, level affinity.Level) []affinity.Set {
	if level <= affinity.Core {
		return units(m, level == affinity.Thread)
	}
	if listed := m.Domains(level); len(listed) > 0 {
		return listed
	}
	return []affinity.Set{m.CPUs()}
}

func indexOf(sets []affinity.Set, cpu int) int {
	return slices.IndexFunc(sets, func(s affinity.Set) bool { return slices.Contains(s, cpu) })
}

func union(sets []affinity.Set) affinity.Set {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
}

// A load says how much of each CPU ranks want, if each spreads evenly over its own.
type load map[int]int

// fullCPU is the load of one rank. Shares round down, so ranks that just fit never exceed it.
const fullCPU = 1 << 30

func newLoad(sets []affinity.Set) load {
	l := load{}
	for _, set := range sets {
		l.add(set)
	}
	return l
}

func (l load) add(set affinity.Set) {
	for _, cpu := range set {
		l[cpu] += fullCPU / len(set)
	}
}

// of is the mean over a set.
func (l load) of(set affinity.Set) (sum int) {
	for _, cpu := range set {
		sum += l[cpu]
	}
	return sum / len(set)
}
