package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch"
)

// settings is a parsed command line.
type settings struct {
	ranks   int // 0 means one for each core
	policy  affinity.Policy
	cpus    affinity.Set // nil means all
	command []string

	reportBindings, dryRun, topology, help, version bool
}

type option struct {
	names  []string // without dashes; --help shows the first
	values []string // what --help calls each argument that it takes
	about  string
	apply  func(s *settings, values []string) error
}

var options = []option{
	{[]string{"n", "np"}, []string{"N"}, "start N ranks (default: one for each usable core)", setRanks},
	{[]string{"bind-to"}, []string{"LEVEL"}, "share (default), core, hwthread, l3, numa, package or none",
		func(s *settings, v []string) (err error) { s.policy.Bind, err = affinity.ParseBind(v[0]); return err }},
	{[]string{"map-by"}, []string{"LEVEL"}, "core (default) packs ranks; l3, numa and package deal them round",
		func(s *settings, v []string) (err error) { s.policy.Map, err = affinity.ParseMap(v[0]); return err }},
	{[]string{"cpu-set"}, []string{"LIST"}, "use only these CPUs, written as for taskset: 0-3,8", setCPUs},
	{[]string{"report-bindings"}, nil, "print each rank's CPUs, then run", enable(func(s *settings) { s.reportBindings = true })},
	{[]string{"dry-run"}, nil, "print each rank's CPUs, and start nothing", enable(func(s *settings) { s.dryRun = true })},
	{[]string{"topology"}, nil, "draw the machine as a tree", enable(func(s *settings) { s.topology = true })},
	{[]string{"version", "V"}, nil, "print the version", enable(func(s *settings) { s.version = true })},
	{[]string{"help", "h"}, nil, "print this text", enable(func(s *settings) { s.help = true })},
}

func enable(set func(*settings)) func(*settings, []string) error {
	return func(s *settings, _ []string) error { set(s); return nil }
}

func setRanks(s *settings, values []string) (err error) {
	if s.ranks, err = strconv.Atoi(strings.TrimSpace(values[0])); err != nil || s.ranks < 1 || s.ranks > launch.MaxRanks {
		return fmt.Errorf("want a number of ranks from 1 to %d, not %q", launch.MaxRanks, values[0])
	}
	return nil
}

func setCPUs(s *settings, values []string) (err error) {
	if s.cpus, err = affinity.ParseSet(values[0]); err == nil && len(s.cpus) == 0 {
		return errors.New("the list is empty")
	}
	return err
}

// parse reads options up to the program's name or "--". Each takes one dash
// or two, and its first value either after "=" or as the next argument.
func parse(args []string) (*settings, error) {
	s := new(settings)
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		word, attached, hasAttached := strings.Cut(args[0], "=")
		args = args[1:]
		if word == "--" && !hasAttached {
			break
		}
		name := strings.TrimPrefix(word[1:], "-")
		i := slices.IndexFunc(options, func(o option) bool { return slices.Contains(o.names, name) })
		if i < 0 {
			return nil, fmt.Errorf("unknown option %q; see shmrun --help", word)
		}
		o := options[i]
		if hasAttached {
			if len(o.values) == 0 {
				return nil, fmt.Errorf("%s takes no value", word)
			}
			args = append([]string{attached}, args...)
		}
		if len(args) < len(o.values) {
			return nil, fmt.Errorf("%s needs %s after it", word, strings.Join(o.values, " "))
		}
		if err := o.apply(s, args[:len(o.values)]); err != nil {
			return nil, fmt.Errorf("%s: %w", word, err)
		}
		args = args[len(o.values):]
	}
	s.command = args
	if len(args) == 0 && !s.help && !s.version && !s.topology && !s.dryRun {
		return nil, errors.New("no program to run; see shmrun --help")
	}
	return s, nil
}

func help() string {
	text := []byte(`Usage: shmrun [options] program [arguments]

Starts the program as the ranks of one job, each pinned to its own CPUs.
A Go folder or .go file is built first. Options take one dash or two.

`)
	for _, o := range options {
		dashes := "--"
		if len(o.names[0]) == 1 {
			dashes = "-"
		}
		text = fmt.Appendf(text, "  %-19s%s\n", dashes+o.names[0]+" "+strings.Join(o.values, " "), o.about)
	}
	return string(text) + `
Examples:
  shmrun -n 4 ./examples/grep PATTERN FILE
  shmrun -n 8 --map-by numa --bind-to core --dry-run
`
}
