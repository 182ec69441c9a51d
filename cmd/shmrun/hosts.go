package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/hostlist"
	"github.com/shmpi/shmpi/internal/launch/mapping"
)

var errTwoLists = errors.New("a program takes one hostfile, or hosts by name, but not both")

func setHosts(s *settings, values []string) error {
	c := s.current()
	if c.hostfile != "" {
		return errTwoLists
	}
	list, err := hostlist.ParseList(values[0])
	c.hosts = append(c.hosts, list...)
	return err
}

func setHostfile(s *settings, values []string) error {
	if s.current().namesHosts() {
		return errTwoLists
	}
	return setPath(func(s *settings) *string { return &s.current().hostfile })(s, values)
}

func (c command) namesHosts() bool   { return c.hosts != nil || c.hostfile != "" }
func (s *settings) namesHosts() bool { return slices.ContainsFunc(s.commands, command.namesHosts) }

// A hostOrder renumbers ranks that have been dealt to hosts.
type hostOrder int

const (
	asDealt hostOrder = iota
	byBlock           // those of a host are consecutive
	inTurn            // they go round the hosts
)

// A spread is the outcome of dealing a job's ranks.
type spread struct {
	hosts []string // by rank; empty means this one
	slots int      // of all hosts
}

// spread counts the ranks, and gives each a host. Other hosts are taken to have as many domains as this one.
func (s *settings) spread(m *affinity.Machine) (sp spread, err error) {
	if err := s.findHosts(); err != nil {
		return sp, err
	}
	if s.rankfile != "" {
		return s.spreadByRankfile()
	}
	// A list serves its command and those after it that have none.
	for rest := s.commands; len(rest) > 0; {
		list, err := s.slotsFor(rest[0], m)
		if err != nil {
			return sp, err
		}
		if total := s.countRanks(list.Slots()); total > launch.MaxRanks {
			return sp, fmt.Errorf("a job has 1 to %d ranks, not %d: choose a number with -n", launch.MaxRanks, total)
		}
		ranks := rest[0].ranks
		for rest = rest[1:]; len(rest) > 0 && !rest[0].namesHosts(); rest = rest[1:] {
			ranks += rest[0].ranks
		}
		dealt, err := s.deal(list, ranks)
		if err != nil {
			return sp, err
		}
		sp.hosts, sp.slots = append(sp.hosts, dealt...), sp.slots+list.Slots()
	}
	sp.hosts, err = hostlist.Unify(sp.hosts)
	return sp, err
}

// findHosts gives the first command a list that it does not name itself, if there is one.
func (s *settings) findHosts() error {
	first := &s.commands[0]
	switch {
	case first.namesHosts():
	case s.schedulerHosts:
		list, scheduler, err := hostlist.Allocation()
		if scheduler == "" {
			return errors.New("--scheduler-hosts: this is no job of Slurm, PBS or LSF")
		}
		first.hosts = list
		return err
	case !s.namesHosts():
		first.hostfile = s.defaultHostfile
	}
	return nil
}

// slotsFor is a command's list, with the slots that options ask for.
func (s *settings) slotsFor(c command, m *affinity.Machine) (list hostlist.List, err error) {
	if list, err = c.hostList(); err != nil {
		return nil, err
	}
	if s.noLocal {
		if list = list.Elsewhere(); list.Slots() == 0 {
			return nil, errors.New("no host is left besides this one: name others with --host or --hostfile")
		}
	}
	switch {
	case s.perHost > 0:
		return list.WithSlots(s.perHost), nil
	case s.policy.PerDomain > 0 && !s.byThread:
		return list.WithSlots(s.policy.DefaultRanks(m)), nil
	case !s.namesHosts():
		return list.WithSlots(min(s.policy.DefaultRanks(m), launch.MaxRanks)), nil
	}
	for i := 0; s.byLine && i < len(list); i++ {
		list[i].Slots = min(list[i].Slots, 1)
	}
	return list, nil
}

func (s *settings) deal(list hostlist.List, ranks int) ([]string, error) {
	if s.noOversubscribe && ranks > list.Slots() {
		return nil, fmt.Errorf("%d ranks would oversubscribe the %d slots", ranks, list.Slots())
	}
	hosts, err := list.Deal(ranks, s.byHost || s.balance)
	if err == nil && (s.hostOrder != asDealt || s.balance && !s.byHost) {
		hosts = hostlist.Regroup(hosts, s.hostOrder == inTurn)
	}
	return hosts, err
}

func (s *settings) spreadByRankfile() (sp spread, err error) {
	list, err := s.commands[0].hostList()
	if err != nil {
		return sp, err
	}
	file, err := os.Open(s.rankfile)
	if err != nil {
		return sp, fmt.Errorf("cannot read the rankfile: %w", err)
	}
	defer func() { _ = file.Close() }()
	f, err := mapping.ParseRankfile(file, s.rankfile, list.Names(), launch.MaxRanks)
	if err != nil {
		return sp, err
	}
	ranks := s.countRanks(len(f.Hosts))
	if ranks > len(f.Hosts) {
		return sp, fmt.Errorf("rankfile %s: no line places rank %d", s.rankfile, len(f.Hosts))
	}
	s.policy.ByRank, sp.slots = f.Slots, len(f.Hosts)
	sp.hosts, err = hostlist.Unify(f.Hosts[:ranks])
	return sp, err
}

func (c command) hostList() (hostlist.List, error) {
	if !c.namesHosts() {
		return hostlist.List{{Name: "localhost", Slots: 1}}, nil
	} else if c.hostfile == "" {
		return c.hosts, nil
	}
	return hostlist.ReadFile(c.hostfile)
}

// noteAllocation is for a job that would crowd this host while the others of its batch job stand idle.
func (s *settings) noteAllocation(ranks int) {
	if s.namesHosts() || s.rankfile != "" {
		return
	}
	list, scheduler, _ := hostlist.Allocation() // one that cannot be read leaves nothing to say
	others := list.Elsewhere()
	if here := list.Slots() - others.Slots(); others.Slots() > 0 && ranks > here {
		s.note(fmt.Sprintf("all %d ranks run on this host, where %s gave the job %d of its %d slots: add --scheduler-hosts to use the other hosts",
			ranks, scheduler, here, list.Slots()))
	}
}
