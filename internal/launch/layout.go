package launch

import (
	"fmt"
	"os"
	"slices"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch/mapping"
	"github.com/shmpi/shmpi/internal/segment"
)

// MaxRanks is the most ranks that a job may have.
const MaxRanks = segment.MaxRanks

// sysfsVariable names a folder to read in place of /sys.
const sysfsVariable = "SHMPI_SYSFS"

// A Host is the machine on which ranks are placed.
type Host struct {
	Machine *affinity.Machine
	// CPUs, unless nil, are the only ones to use on other hosts.
	CPUs affinity.Set
	// real is set if Machine is imagined. Ranks then believe their placement, but are not pinned.
	real *affinity.Machine
}

// ThisHost returns the CPUs that this process may use, or the machine that SHMPI_SYSFS describes.
func ThisHost() (Host, error) {
	current, err := affinity.Current()
	if err != nil {
		return Host{}, err
	}
	dir := os.Getenv(sysfsVariable)
	if dir == "" {
		return Host{Machine: current}, nil
	}
	imagined, err := affinity.Read(os.DirFS(dir))
	if err != nil {
		return Host{}, fmt.Errorf("%s=%s: %w", sysfsVariable, dir, err)
	}
	return Host{Machine: imagined, real: current}, nil
}

// A Layout says where each rank of a job runs.
type Layout struct {
	Placements []affinity.Placement // of this host's ranks; each other host places its own

	hosts  []string // by rank; empty means this one
	policy Policy
	taken  map[string][]affinity.Set // by host, the CPUs of each rank of related jobs
	host   Host
	pinned bool
	places []segment.Place // what this host's ranks are told
}

func checkRanks(ranks int) error {
	if ranks < 1 || ranks > MaxRanks {
		return fmt.Errorf("a job has 1 to %d ranks, not %d", MaxRanks, ranks)
	}
	return nil
}

// A Policy says where the ranks of a job go on their hosts.
type Policy struct {
	mapping.Policy
	// ByRank, unless nil, has a slot for each rank of the job, in place of those for each host.
	ByRank []mapping.Slot
}

// Spread lays out a rank on each of the hosts, whose names have passed hostlist.Unify.
func (h Host) Spread(hosts []string, policy Policy) (*Layout, error) {
	return h.spread(hosts, policy, nil)
}

func (h Host) spread(hosts []string, policy Policy, taken map[string][]affinity.Set) (*Layout, error) {
	if err := checkRanks(len(hosts)); err != nil {
		return nil, err
	}
	here := 0
	for _, host := range hosts {
		if host == "" {
			here++
		}
	}
	l := &Layout{hosts: hosts, policy: policy, taken: taken, host: h}
	if here > 0 {
		local, err := h.place(here, l.policyOn(""), taken[""])
		if err != nil {
			return nil, err
		}
		l.Placements, l.pinned, l.places = local.Placements, local.pinned, local.places
	}
	return l, nil
}

func (l *Layout) policyOn(host string) mapping.Policy {
	p := l.policy.Policy
	if l.policy.ByRank != nil {
		p.Slots = nil
		for rank, slot := range l.policy.ByRank[:len(l.hosts)] {
			if l.hosts[rank] == host {
				p.Slots = append(p.Slots, slot)
			}
		}
	}
	return p
}

// Place lays out that many ranks on this host.
func (h Host) Place(ranks int, policy affinity.Policy) (*Layout, error) {
	return h.place(ranks, mapping.Policy{Policy: policy}, nil)
}

func (h Host) place(ranks int, policy mapping.Policy, taken []affinity.Set) (*Layout, error) {
	if err := checkRanks(ranks); err != nil {
		return nil, err
	}
	placements, err := policy.Place(h.Machine, ranks, taken)
	if err != nil {
		return nil, err
	}
	l := &Layout{Placements: placements, hosts: make([]string, ranks), host: h, pinned: h.real == nil, places: make([]segment.Place, ranks)}
	actual := placements
	if !l.pinned {
		if actual, err = h.real.Place(ranks, affinity.Policy{Bind: affinity.None}); err != nil {
			return nil, err
		}
	}
	for rank, p := range placements {
		l.places[rank] = segment.Place{
			Package: int32(p.Package), NUMA: int32(p.NUMA), L3: int32(p.L3), Core: int32(p.Core),
			Node: -1, Crowded: actual[rank].Crowded,
		}
		if l.pinned {
			l.places[rank].Node = int32(p.NUMA)
		}
		if l.pinned && policy.Bind == affinity.Share && policy.Slots == nil && policy.Width+policy.PerDomain == 0 && len(p.CPUs) == 1 {
			l.places[rank].CPU = uint16(p.CPUs[0] + 1)
		}
	}
	return l, nil
}

// Here is the place of a process that another program has started, and perhaps pinned.
// Such a process runs even where sysfs cannot be read, and then lies in no domain.
func Here() segment.Place {
	if host, err := ThisHost(); err == nil {
		if layout, err := host.Place(1, affinity.Policy{Bind: affinity.None}); err == nil {
			return layout.places[0]
		}
	}
	return segment.Place{Package: -1, NUMA: -1, L3: -1, Core: -1, Node: -1}
}

// startingOrder goes round the CPUs, so that ranks which share one do not all start while the others are idle.
func (l *Layout) startingOrder() []int {
	order, turn, seen := make([]int, len(l.Placements)), make([]int, len(l.Placements)), map[int]int{}
	for i, p := range l.Placements {
		order[i], turn[i] = i, seen[p.CPUs[0]]
		seen[p.CPUs[0]]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return turn[a] - turn[b] })
	return order
}
