package mapping

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/affinity"
)

// A Slot is the place that a user has chosen for a rank. With neither CPUs nor Spans it is the whole machine.
type Slot struct {
	CPUs   affinity.Set // by the kernel's numbers
	Spans  []Span
	Origin string // for errors
}

// A Span is some units, numbered from 0 among those that the job may use.
type Span struct {
	Package int          // within which they are numbered, or -1 for the machine
	Units   affinity.Set // nil means all
}

// ParseSlot reads Open MPI's list: units, as in "2-3,5", or those of packages, as in "0:*;1:0-2".
func ParseSlot(text, origin string) (Slot, error) {
	slot := Slot{Origin: origin}
	for item := range strings.SplitSeq(text, ";") {
		span, list := Span{Package: -1}, item
		var err error
		if number, rest, inPackage := strings.Cut(item, ":"); inPackage {
			var n uint64
			n, err = strconv.ParseUint(strings.TrimPrefix(strings.ToLower(number), "s"), 10, 16)
			span.Package, list = int(n), rest
		}
		if err == nil && list != "*" {
			span.Units, err = affinity.ParseSet(strings.TrimPrefix(strings.ToLower(list), "c"))
		}
		if err != nil || list != "*" && len(span.Units) == 0 || strings.Contains(list, ":") {
			return slot, fmt.Errorf("%.40q is no slot: want cores, as in 0-2,5, or a package and its cores, as in 1:0-2", item)
		}
		slot.Spans = append(slot.Spans, span)
	}
	return slot, nil
}

func (s *Slot) resolve(m *affinity.Machine, threads bool) (affinity.Set, error) {
	chosen := []affinity.Set{s.CPUs}
	if s.CPUs == nil && s.Spans == nil {
		return m.CPUs(), nil
	}
	for _, span := range s.Spans {
		sets, err := span.resolve(m, threads)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Origin, err)
		}
		chosen = append(chosen, sets...)
	}
	if _, err := m.Restrict(union(chosen)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Origin, err)
	}
	return union(chosen), nil
}

func (s Span) resolve(m *affinity.Machine, threads bool) (chosen []affinity.Set, err error) {
	if s.Package >= 0 {
		packages := domains(m, affinity.Package)
		if s.Package >= len(packages) {
			return nil, fmt.Errorf("there is no package %d: the usable ones are 0 to %d", s.Package, len(packages)-1)
		}
		if m, err = m.Restrict(packages[s.Package]); err != nil {
			return nil, err
		}
	}
	all := units(m, threads)
	if s.Units == nil {
		return all, nil
	}
	for _, unit := range s.Units {
		if unit >= len(all) {
			return nil, fmt.Errorf("there is no core or thread %d: the usable ones are 0 to %d", unit, len(all)-1)
		}
		chosen = append(chosen, all[unit])
	}
	return chosen, nil
}
