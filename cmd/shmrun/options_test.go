package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/launch"
)

func FuzzParse(f *testing.F) {
	f.Add("-n 2 --bind-to=core prog -n x")
	f.Add("--cpu-set 0-3 -- -prog")
	f.Add("- --= -np")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		s, err := parse(args)
		if err != nil {
			return
		}
		if s.ranks < 0 || s.ranks > launch.MaxRanks || !slices.Equal(s.command, args[len(args)-len(s.command):]) {
			t.Errorf("%q gave %+v", args, s)
		}
	})
}
