// Package mapping places the ranks of one host as job scripts ask: so many to a domain, so many cores
// to a rank, or each where a list says. Package affinity does the plain cases.
package mapping

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/affinity"
)

// A Policy says where the ranks of one host go. The zero Policy is that of package affinity.
type Policy struct {
	affinity.Policy
	// PerDomain ranks fill each Domain before the next, unless it is 0.
	PerDomain int
	Domain    affinity.Level
	// Width is how many units each rank gets, unless it is 0.
	Width int
	// Threads makes the units, and those of Slots, hardware threads in place of cores.
	Threads bool
	// Order numbers the ranks anew, unless it is 0: Core makes neighbours consecutive, and a larger level deals them round its domains.
	Order affinity.Level
	// Slots, unless nil, are the places of the ranks in turn, and overrule all else.
	Slots []Slot
}

// DefaultRanks is how many ranks fill the machine under the policy.
func (p *Policy) DefaultRanks(m *affinity.Machine) int {
	ranks := m.DefaultRanks()
	switch {
	case p.PerDomain > 0:
		return p.PerDomain * len(domains(m, p.Domain))
	case len(p.Slots) > 1:
		return len(p.Slots)
	case p.Threads && ranks == len(units(m, false)): // and not held down by a quota
		ranks = len(m.CPUs())
	}
	return max(ranks/max(p.Width, 1), 1)
}

// Place returns a placement for each rank. taken has the CPUs of each rank that other jobs have on the machine.
func (p *Policy) Place(m *affinity.Machine, ranks int, taken []affinity.Set) (placements []affinity.Placement, err error) {
	sets := make([]affinity.Set, ranks)
	switch {
	case p.Slots != nil:
		for i := 0; i < ranks && err == nil; i++ {
			sets[i], err = p.Slots[i%len(p.Slots)].resolve(m, p.Threads)
		}
	case p.Bind == affinity.None:
		return m.Place(ranks, p.Policy)
	case p.PerDomain > 0 || p.Width > 0:
		err = p.fillDomains(m, sets)
	case len(taken) > 0 && p.Bind != affinity.Share:
		err = p.avoid(m, sets, taken)
	default:
		if placements, err = m.Place(ranks, p.Policy); p.Order == 0 {
			return placements, err
		}
		sets = CPUsOf(placements)
	}
	if err != nil {
		return nil, err
	}
	if p.Slots == nil && p.Order != 0 {
		reorder(m, sets, p.Order)
	}
	return describe(m, sets, taken)
}

// CPUsOf returns the CPUs of each placement.
func CPUsOf(placements []affinity.Placement) (sets []affinity.Set) {
	for _, p := range placements {
		sets = append(sets, p.CPUs)
	}
	return sets
}

// fillDomains gives each rank a domain, and then its part of that.
func (p *Policy) fillDomains(m *affinity.Machine, sets []affinity.Set) error {
	all := []affinity.Set{m.CPUs()}
	if p.PerDomain > 0 {
		all = domains(m, p.Domain)
	} else if p.Map > affinity.Core {
		all = domains(m, p.Map)
	}
	members := make([][]int, len(all))
	for rank := range sets {
		i := rank / max(p.PerDomain, 1) % len(all)
		members[i] = append(members[i], rank)
	}
	for i, ranks := range members {
		if len(ranks) == 0 {
			break
		}
		parts, err := p.divide(m, all[i], len(ranks))
		if err != nil {
			return err
		}
		for j, rank := range ranks {
			sets[rank] = parts[j]
		}
	}
	return nil
}

func (p *Policy) divide(m *affinity.Machine, domain affinity.Set, ranks int) (parts []affinity.Set, err error) {
	inside, err := m.Restrict(domain)
	if err != nil {
		return nil, err
	}
	if p.Width == 0 {
		placements, err := inside.Place(ranks, affinity.Policy{Bind: p.Bind})
		if parts = CPUsOf(placements); p.Bind > p.Domain {
			wider := domains(m, p.Bind)
			for i, part := range parts {
				parts[i] = wider[max(indexOf(wider, part[0]), 0)]
			}
		}
		return parts, err
	}
	available := units(inside, p.Threads || p.Bind == affinity.Thread)
	if p.Width > len(available) {
		return nil, fmt.Errorf("cannot give a rank %d cores or threads: CPUs %v have %d", p.Width, domain, len(available))
	}
	// Ranks past those that fit start again, so that the CPUs of two are the same or disjoint.
	for rank := range ranks {
		parts = append(parts, union(available[rank%(len(available)/p.Width)*p.Width:][:p.Width]))
	}
	return parts, nil
}

// avoid binds each rank to the domain that is least used so far.
func (p *Policy) avoid(m *affinity.Machine, sets, taken []affinity.Set) error {
	seats, err := m.Place(len(m.CPUs()), p.Policy)
	if err != nil {
		return err
	}
	cores, use := units(m, false), newLoad(taken)
	coreOf := func(seat affinity.Placement) affinity.Set { return cores[indexOf(cores, seat.CPUs[0])] }
	for rank := range sets {
		sets[rank] = slices.MinFunc(seats, func(a, b affinity.Placement) int {
			if order := cmp.Compare(use.of(a.CPUs), use.of(b.CPUs)); order != 0 || p.Bind != affinity.Thread {
				return order
			}
			return cmp.Compare(use.of(coreOf(a)), use.of(coreOf(b)))
		}).CPUs
		use.add(sets[rank])
	}
	return nil
}

func reorder(m *affinity.Machine, sets []affinity.Set, level affinity.Level) {
	threads := units(m, true)
	slices.SortStableFunc(sets, func(a, b affinity.Set) int { return indexOf(threads, a[0]) - indexOf(threads, b[0]) })
	if level <= affinity.Core {
		return
	}
	var rounds [][]affinity.Set
	all, dealt := domains(m, level), map[int]int{}
	for _, set := range sets {
		domain := indexOf(all, set[0])
		if dealt[domain] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[dealt[domain]] = append(rounds[dealt[domain]], set)
		dealt[domain]++
	}
	copy(sets, slices.Concat(rounds...))
}

func describe(m *affinity.Machine, sets, taken []affinity.Set) (placements []affinity.Placement, err error) {
	unbound, err := m.Place(len(sets), affinity.Policy{Bind: affinity.None})
	if err != nil {
		return nil, err
	}
	// Ranks with the run of the machine give way to those that are bound.
	use := newLoad(slices.Concat(sets, slices.DeleteFunc(slices.Clone(taken), func(s affinity.Set) bool { return len(s) == len(unbound[0].CPUs) })))
	for _, set := range sets {
		inside, err := m.Restrict(set)
		if err != nil {
			return nil, err
		}
		p, _ := inside.Place(1, affinity.Policy{Bind: affinity.None}) // fails only for bad arguments
		p[0].Crowded = unbound[0].Crowded || use.of(set) > fullCPU
		placements = append(placements, p[0])
	}
	return placements, nil
}
