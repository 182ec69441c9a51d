package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/hostlist"
)

// settings is a parsed command line.
type settings struct {
	commands []command      // at least one
	env      []string       // for every command
	bare     bool           // every command is
	timeout  *time.Duration // nil leaves it to launch.TimeoutVariable
	notes    []string       // about options that have no effect
	mpirun   bool           // the launcher goes by that name, or mpiexec
	universe int

	// Which hosts take which ranks.
	perHost                                  int  // 0 leaves it to the list of hosts
	byHost                                   bool // deal ranks singly round the hosts
	byLine                                   bool // one for each entry of the list
	balance                                  bool // as many as byHost would give, but consecutive ones
	hostOrder                                hostOrder
	schedulerHosts, noLocal, noOversubscribe bool

	// Where they go on a host.
	policy                                             launch.Policy
	cpus                                               affinity.Set // nil means all
	cpuList, unitList                                  string       // as written
	orderedCPUs, orderedUnits, byThread, needsRankfile bool

	output                launch.Output
	stdinRank             int
	tagOutput, timestamps bool

	configfile, rankfile, defaultHostfile, trace, ssh string

	reportBindings, dryRun, topology, profile, stacks, preload, quiet, help, version bool
}

// A command is one of the parts between colons.
type command struct {
	ranks    int           // 0 until given, or until countRanks
	hosts    hostlist.List // nil means those of the command before
	hostfile string        // from which spread reads them
	dir      string
	path     string // folders to look in before PATH
	bare     bool   // see launch.Program
	env      []string
	args     []string
}

// parse takes the launcher's name, and its arguments.
func parse(name string, args []string) (*settings, error) {
	s := &settings{mpirun: isMpirun(name)}
	if err := s.readVariables(); err != nil {
		return nil, err
	}
	for more := true; more; {
		s.commands = append(s.commands, command{})
		var err error
		if args, more, err = s.parseCommand(args); err != nil {
			return nil, err
		}
	}
	if s.configfile != "" {
		if err := s.readConfigfile(); err != nil {
			return nil, err
		}
	}
	if err := s.settlePolicy(); err != nil {
		return nil, err
	}
	missing := slices.IndexFunc(s.commands, func(c command) bool { return len(c.args) == 0 })
	switch {
	case missing < 0 || s.help || s.version || s.topology || s.dryRun:
		return s, nil
	case len(s.commands) > 1:
		return nil, errors.New(`":" needs a program on each side; to pass it as an argument, put "--" before the program`)
	}
	return nil, errors.New("no program to run; see shmrun --help")
}

// parseCommand reads options, a program and its arguments, and returns what follows a colon.
func (s *settings) parseCommand(args []string) (rest []string, colon bool, err error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if args[0] == "--" {
			s.current().args = args[1:]
			return nil, false, nil
		}
		if args, err = s.parseOption(args); err != nil {
			return nil, false, err
		}
	}
	if end := slices.Index(args, ":"); end >= 0 {
		args, rest, colon = args[:end], args[end+1:], true
	}
	s.current().args = args
	return rest, colon, nil
}

// parseOption reads an option with one dash or two, and its first value either after "=" or as the next argument.
func (s *settings) parseOption(args []string) (rest []string, err error) {
	word, attached, hasAttached := strings.Cut(args[0], "=")
	args = args[1:]
	name := strings.TrimPrefix(word[1:], "-")
	i := slices.IndexFunc(options, func(o option) bool { return slices.Contains(o.names, name) })
	if i < 0 {
		return nil, fmt.Errorf("unknown option %q; %s", word, advice(name))
	}
	o, count := options[i], len(options[i].values)
	if hasAttached {
		if count == 0 {
			if why, ok := errors.AsType[refusal](o.apply(s, nil)); ok {
				return nil, fmt.Errorf("%s: %w", word, why)
			}
			return nil, fmt.Errorf("%s takes no value", word)
		}
		args = append([]string{attached}, args...)
	}
	if slices.Equal(o.values, assignment) && len(args) > 0 && strings.Contains(args[0], "=") {
		count = 1
	}
	if len(args) < count {
		return nil, fmt.Errorf("%s needs %s after it", word, strings.Join(o.values, " "))
	}
	if err := o.apply(s, args[:count]); err != nil {
		return nil, fmt.Errorf("%s: %w", word, err)
	}
	return args[count:], nil
}

// current is the command that is being parsed.
func (s *settings) current() *command { return &s.commands[len(s.commands)-1] }

func (s *settings) note(text string) {
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

// countRanks fills in each missing -n: a lone command takes every slot, and one of several takes one rank.
func (s *settings) countRanks(slots int) (total int) {
	fallback := 1
	if len(s.commands) == 1 {
		fallback = slots
	}
	for i := range s.commands {
		c := &s.commands[i]
		c.ranks = cmp.Or(c.ranks, fallback)
		total += c.ranks
	}
	return total
}

// timeLimit returns 0 if there is none.
func (s *settings) timeLimit() (time.Duration, error) {
	if s.timeout != nil {
		return *s.timeout, nil
	}
	return launch.DefaultTimeout()
}
