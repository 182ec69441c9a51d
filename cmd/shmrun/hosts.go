package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/shmpi/shmpi/internal/hostlist"
	"github.com/shmpi/shmpi/internal/launch"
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

// spread counts the ranks, and returns the host of each. A list serves its command and those after it that have none.
func (s *settings) spread() (hosts []string, err error) {
	for rest := s.commands; len(rest) > 0; {
		list, err := rest[0].hostList()
		if err != nil {
			return nil, err
		}
		if s.perHost > 0 {
			list = list.WithSlots(s.perHost)
		}
		if total := s.countRanks(list.Slots()); total > launch.MaxRanks {
			return nil, fmt.Errorf("a job has 1 to %d ranks, not %d: choose a number with -n", launch.MaxRanks, total)
		}
		ranks := rest[0].ranks
		for rest = rest[1:]; len(rest) > 0 && !rest[0].namesHosts(); rest = rest[1:] {
			ranks += rest[0].ranks
		}
		dealt, err := list.Deal(ranks, s.byHost)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, dealt...)
	}
	return hostlist.Unify(hosts)
}

func (c command) hostList() (hostlist.List, error) {
	if !c.namesHosts() {
		return hostlist.List{{Name: "localhost", Slots: 1}}, nil
	} else if c.hostfile == "" {
		return c.hosts, nil
	}
	file, err := os.Open(c.hostfile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the hostfile: %w", err)
	}
	defer func() { _ = file.Close() }()
	list, err := hostlist.ParseFile(file)
	if err != nil {
		return nil, fmt.Errorf("hostfile %s: %w", c.hostfile, err)
	}
	return list, nil
}
