package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch/mapping"
)

var placementOptions = []option{
	{[]string{"rank-by"}, []string{"ORDER"}, "", setOrder},
	{[]string{"rankfile", "rf"}, []string{"FILE"}, "", setPath(func(s *settings) *string { return &s.rankfile })},
	{[]string{"cpus-per-proc", "cpus-per-rank"}, []string{"N"}, "", func(s *settings, v []string) error { return s.qualifyMap("pe=" + v[0]) }},
	{[]string{"slot-list"}, []string{"LIST"}, "", func(s *settings, v []string) error { return s.setSlot(v[0]) }},
	{[]string{"ppr"}, []string{"N:LEVEL"}, "", func(s *settings, v []string) error { return setMap(s, []string{"ppr:" + v[0]}) }},
	{[]string{"npersocket"}, []string{"N"}, "", func(s *settings, v []string) error {
		s.policy.Bind = cmp.Or(s.policy.Bind, affinity.Package)
		return s.setPerDomain(v[0], "package")
	}},
	{[]string{"pernode"}, nil, "", standsFor(setMap, "ppr:1:node")},
	{[]string{"bynode"}, nil, "", standsFor(setMap, "node")},
	{[]string{"bycore", "byslot"}, nil, "", standsFor(setMap, "core")},
	{[]string{"bysocket"}, nil, "", standsFor(setMap, "package")},
	{[]string{"loadbalance"}, nil, "", standsFor(setMap, ":span")},
	{[]string{"nolocal", "skip-launch-node"}, nil, "", standsFor(setMap, ":nolocal")},
	{[]string{"nooversubscribe"}, nil, "", standsFor(setMap, ":nooversubscribe")},
	{[]string{"use-hwthread-cpus"}, nil, "", standsFor(setMap, ":hwtcpus")},
	{[]string{"bind-to-core"}, nil, "", standsFor(setBind, "core")},
	{[]string{"bind-to-socket"}, nil, "", standsFor(setBind, "package")},
	{[]string{"bind-to-none"}, nil, "", standsFor(setBind, "none")},
}

func standsFor(apply func(*settings, []string) error, value string) func(*settings, []string) error {
	return func(s *settings, _ []string) error { return apply(s, []string{value}) }
}

func fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// setBind reads "LEVEL[:QUALIFIER]...", or Hydra's "user:LIST" and "LEVEL:N".
func setBind(s *settings, values []string) (err error) {
	level, qualifiers, _ := strings.Cut(fold(values[0]), ":")
	switch level {
	case "user":
		s.policy.Slots, err = parseCPULists(qualifiers, "--bind-to user")
		return err
	case "cpu-list":
		s.policy.Bind = affinity.None
	default:
		if level != "" || qualifiers == "" {
			s.policy.Bind, err = mapping.ParseBind(level)
		}
	}
	for word := range strings.FieldsFuncSeq(qualifiers, func(r rune) bool { return r == ':' || r == ',' }) {
		switch {
		case err != nil, word == "overload-allowed", word == "if-supported", word == "1":
		case word == "report":
			s.reportBindings = true
		case word == "no-overload":
			s.noOversubscribe = true
		case word == "ordered" && level == "cpu-list":
			s.orderedCPUs = true
		case isNumber(word) && s.policy.Bind <= affinity.Core:
			err = s.qualifyMap("pe=" + word)
		default:
			err = fmt.Errorf("cannot bind to %s:%.40s: for a number of cores use --map-by slot:PE=N, and for anything else a rankfile", level, word)
		}
	}
	return err
}

// parseCPULists reads a slot for each item, in which + joins CPUs, as in "0+2,1+3".
func parseCPULists(text, origin string) (slots []mapping.Slot, err error) {
	for item := range strings.SplitSeq(text, ",") {
		cpus, err := parseCPUs(strings.ReplaceAll(item, "+", ","))
		if err != nil {
			return nil, err
		}
		slots = append(slots, mapping.Slot{CPUs: cpus, Origin: origin})
	}
	return slots, nil
}

func parseCPUs(list string) (affinity.Set, error) {
	cpus, err := affinity.ParseSet(list)
	if err == nil && len(cpus) == 0 {
		return nil, errors.New("the list is empty")
	}
	return cpus, err
}

func setCPUs(s *settings, values []string) (err error) {
	s.cpuList = values[0]
	s.cpus, err = parseCPUs(values[0])
	return err
}

// inOrder returns the numbers of a list that has passed affinity.ParseSet, in the order written.
func inOrder(list string) (numbers []int) {
	for item := range strings.SplitSeq(list, ",") {
		set, _ := affinity.ParseSet(item)
		numbers = append(numbers, set...)
	}
	return numbers
}

func (s *settings) setSlot(list string) error {
	slot, err := mapping.ParseSlot(list, "the list of slots")
	s.policy.Slots = []mapping.Slot{slot}
	return err
}

// setMap reads "LEVEL[:QUALIFIER]...", in which the level may be missing, or be "ppr:N:LEVEL" or "pe-list=LIST".
func setMap(s *settings, values []string) (err error) {
	words := strings.Split(values[0], ":")
	level, qualifiers := fold(words[0]), words[1:]
	switch {
	case level == "" && len(qualifiers) > 0, level == "rankfile":
		s.needsRankfile = s.needsRankfile || level != ""
	case level == "ppr" && len(qualifiers) < 2:
		return errors.New("want ppr:N:LEVEL, such as ppr:2:package")
	case level == "ppr":
		err, qualifiers = s.setPerDomain(qualifiers[0], fold(qualifiers[1])), qualifiers[2:]
	case strings.HasPrefix(level, "pe-list="):
		err = s.qualifyMap(level)
	default:
		err = s.setMapLevel(level)
	}
	for _, word := range qualifiers {
		err = cmp.Or(err, s.qualifyMap(word))
	}
	return err
}

func (s *settings) setMapLevel(level string) (err error) {
	s.byHost, s.byLine, s.byThread = level == "node", level == "seq", level == "hwthread"
	if s.policy.Map = affinity.Core; !s.byHost && !s.byLine && !s.byThread && level != "machine" && level != "board" {
		if s.policy.Map, err = mapping.ParseMap(level); err != nil {
			return fmt.Errorf("cannot map by %.40q: choose from slot, node, seq, hwthread, core, l3, numa, package, ppr:N:LEVEL", level)
		}
	}
	return nil
}

func (s *settings) setPerDomain(count, level string) error {
	n, err := parseRanks(count)
	if level == "node" || level == "board" || level == "machine" || err != nil {
		s.perHost = n
		return err
	}
	s.policy.PerDomain = n
	s.policy.Domain, err = mapping.ParseDomain(level)
	return err
}

func (s *settings) qualifyMap(qualifier string) (err error) {
	key, value, _ := strings.Cut(qualifier, "=")
	switch key = fold(key); key {
	case "oversubscribe", "inherit", "noinherit", "1":
	case "nooversubscribe":
		s.noOversubscribe = true
	case "nolocal":
		s.noLocal = true
	case "span":
		s.balance = true
	case "hwtcpus", "corecpus":
		s.policy.Threads = key == "hwtcpus"
	case "display", "displaydevel", "displayalloc":
		s.reportBindings = true
	case "donotlaunch":
		s.dryRun = true
	case "pe":
		if s.policy.Width, err = parseRanks(value); err != nil {
			return fmt.Errorf("want a number of cores for each rank, not %.40q", value)
		}
	case "file":
		if s.byLine {
			return setHostfile(s, []string{value})
		}
		return setPath(func(s *settings) *string { return &s.rankfile })(s, []string{value})
	case "pe-list":
		s.unitList = value
		return s.setSlot(value)
	case "ordered":
		s.orderedUnits = true
	default:
		if isNumber(key) && s.policy.Map == affinity.Core { // Hydra's core:N
			return s.qualifyMap("pe=" + key)
		}
		return fmt.Errorf("%.40q is not supported: choose from PE=N, span, nolocal, hwtcpus, oversubscribe and nooversubscribe, or use a rankfile", qualifier)
	}
	return nil
}

func setOrder(s *settings, values []string) (err error) {
	level, _, _ := strings.Cut(fold(values[0]), ":")
	switch s.hostOrder, s.policy.Order = byBlock, 0; level {
	case "slot":
	case "node":
		s.hostOrder = inTurn
	case "fill", "hwthread":
		s.policy.Order = affinity.Core
	case "span":
		s.policy.Order = affinity.Package
	default:
		if s.policy.Order, err = mapping.ParseMap(level); err != nil {
			return fmt.Errorf("cannot rank by %.40q: choose from slot, node, fill, span, core, l3, numa, package", values[0])
		}
	}
	return nil
}

// settlePolicy does what depends on options that may come in any order.
func (s *settings) settlePolicy() error {
	p := &s.policy
	switch {
	case s.needsRankfile && s.rankfile == "":
		return errors.New("--map-by rankfile needs :file=FILE")
	case s.orderedCPUs && s.cpus == nil:
		return errors.New("--bind-to cpu-list:ordered needs --cpu-list")
	case s.orderedUnits && s.unitList == "":
		return errors.New("--map-by :ordered needs pe-list=LIST")
	case s.orderedCPUs:
		p.Slots = nil
		for _, cpu := range inOrder(s.cpuList) {
			p.Slots = append(p.Slots, mapping.Slot{CPUs: affinity.Set{cpu}, Origin: "--cpu-list"})
		}
	case s.orderedUnits:
		p.Slots = nil
		for _, unit := range inOrder(s.unitList) {
			p.Slots = append(p.Slots, mapping.Slot{Spans: []mapping.Span{{Package: -1, Units: affinity.Set{unit}}}, Origin: "pe-list"})
		}
	case s.byThread && p.Width > 0:
		p.Threads = true
	case s.byThread:
		p.PerDomain, p.Domain = 1, affinity.Thread
	}
	return nil
}
