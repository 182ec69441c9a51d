package affinity

import (
	"fmt"
	"slices"
	"strings"
)

// String draws the machine as a tree, one domain a line, each ending in a newline.
// NUMA nodes have the kernel's numbers; other domains are counted in the order drawn.
func (m *Machine) String() string {
	var t tree
	fmt.Fprintf(&t.text, "machine: cpus %v", m.CPUs())
	if m.quota > 0 {
		fmt.Fprintf(&t.text, " (cgroup quota %.4g)", m.quota)
	}
	t.text.WriteByte('\n')

	// A node may hold several packages, and a cache may serve several nodes.
	levels := []Level{Package, NUMA, L3}
	slices.SortStableFunc(levels, func(a, b Level) int { return len(groupCPUs(m.cpus, a)) - len(groupCPUs(m.cpus, b)) })
	if len(m.Domains(L3)) == 0 {
		levels = slices.DeleteFunc(levels, func(l Level) bool { return l == L3 })
	}
	t.hybrid = slices.ContainsFunc(m.cpus, func(c cpu) bool { return c.tier != m.cpus[0].tier })
	t.draw(m.cpus, append(levels, Core), "")
	return t.text.String()
}

type tree struct {
	text   strings.Builder
	drawn  [None][]int // the ids met so far at each level
	hybrid bool
}

func (t *tree) draw(cpus []cpu, levels []Level, indent string) {
	if len(levels) == 0 {
		return
	}
	domains := groupCPUs(cpus, levels[0])
	for i, domain := range domains {
		branch, stem := "├─ ", "│  "
		if i == len(domains)-1 {
			branch, stem = "└─ ", "   "
		}
		fmt.Fprintf(&t.text, "%s%s%s: cpus %v\n", indent, branch, t.label(domain[0], levels[0]), numbers(domain))
		t.draw(domain, levels[1:], indent+stem)
	}
}

func (t *tree) label(c cpu, level Level) string {
	number := c.id[level]
	if level != NUMA {
		if !slices.Contains(t.drawn[level], number) {
			t.drawn[level] = append(t.drawn[level], number)
		}
		number = slices.Index(t.drawn[level], number)
	}
	label := fmt.Sprintf("%v %d", level, number)
	switch {
	case c.guessed[level]:
		return label + " (not listed)"
	case level == Core && t.hybrid && c.tier == 0:
		return label + " (fast)"
	case level == Core && t.hybrid:
		return label + " (slow)"
	}
	return label
}
