// Package affinity reads a Linux machine's CPU topology from sysfs, places ranks on it and pins threads.
//
// [Current] describes the CPUs that this process may use, [Machine.Place] divides them
// among ranks, and [Pin] confines a thread to one such part.
package affinity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A Machine is a set of usable CPUs and the domains that they lie in.
// It never changes, so any number of goroutines may use it.
type Machine struct {
	cpus  []cpu   // never empty; ascending by number
	quota float64 // CPUs' worth of time that the cgroup allows, or 0 for no limit
}

// A cpu is one hardware thread.
type cpu struct {
	// id names the CPU's domain at each level from Thread to Package: a NUMA node by
	// the kernel's number, any other by its lowest CPU, usable or not.
	id [None]int
	// guessed marks the levels at which sysfs puts the CPU in no domain.
	guessed [None]bool
	// tier is 0 on the fastest kind of core, 1 on the next, and so on.
	tier int
}

func (c cpu) number() int { return c.id[Thread] }

// CPUs returns the usable CPUs.
func (m *Machine) CPUs() Set { return numbers(m.cpus) }

// Domains returns the usable CPUs of each domain at a level from Thread to Package, ordered by first CPU.
// A CPU for which sysfs names no L3 cache or NUMA node is left out at that level,
// but a kernel without NUMA support has one node.
func (m *Machine) Domains(level Level) []Set {
	if level < Thread || level > Package {
		return nil
	}
	listed := slices.DeleteFunc(slices.Clone(m.cpus), func(c cpu) bool { return c.guessed[level] })
	var domains []Set
	for _, domain := range groupCPUs(listed, level) {
		domains = append(domains, numbers(domain))
	}
	return domains
}

// Restrict returns the machine with only these CPUs usable. All of them must be usable now.
func (m *Machine) Restrict(cpus Set) (*Machine, error) {
	if len(cpus) == 0 {
		return nil, errors.New("the CPU list is empty")
	}
	wanted := Set(slices.Compact(slices.Sorted(slices.Values(cpus))))
	usable := m.CPUs()
	if outside := slices.DeleteFunc(slices.Clone(wanted), usable.has); len(outside) > 0 {
		return nil, fmt.Errorf("cannot use CPU %v: it is offline or outside the affinity mask; the usable CPUs are %v", outside, usable)
	}
	kept := slices.DeleteFunc(slices.Clone(m.cpus), func(c cpu) bool { return !wanted.has(c.number()) })
	return &Machine{cpus: kept, quota: m.quota}, nil
}

// DefaultRanks returns how many ranks can run at full speed: one for each usable core,
// no more than the whole CPUs in the cgroup's quota, and at least one.
func (m *Machine) DefaultRanks() int {
	ranks := len(groupCPUs(m.cpus, Core))
	if m.quota > 0 {
		ranks = min(ranks, max(1, int(m.quota)))
	}
	return ranks
}

// A core lists its usable threads, of which it has at least one.
type core []cpu

// cores returns the fast cores first, and neighbours next to each other.
func (m *Machine) cores() []core {
	var cores []core
	for _, threads := range groupCPUs(m.cpus, Core) {
		cores = append(cores, threads)
	}
	slices.SortStableFunc(cores, func(a, b core) int {
		return cmp.Or(
			cmp.Compare(a[0].tier, b[0].tier),
			cmp.Compare(a[0].id[Package], b[0].id[Package]),
			cmp.Compare(a[0].id[NUMA], b[0].id[NUMA]),
			cmp.Compare(a[0].id[L3], b[0].id[L3]),
		)
	})
	return cores
}

func numbers(cpus []cpu) Set {
	set := make(Set, len(cpus))
	for i, c := range cpus {
		set[i] = c.number()
	}
	slices.Sort(set)
	return set
}

func groupCPUs(cpus []cpu, level Level) [][]cpu {
	return groupBy(cpus, func(c cpu) int { return c.id[level] })
}

func groupCores(cores []core, level Level) [][]core {
	return groupBy(cores, func(c core) int { return c[0].id[level] })
}

// groupBy gathers items of equal key. Groups, and the items in each, keep their order of appearance.
func groupBy[T any](items []T, key func(T) int) [][]T {
	var groups [][]T
	index := make(map[int]int)
	for _, item := range items {
		i, seen := index[key(item)]
		if !seen {
			i = len(groups)
			index[key(item)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
