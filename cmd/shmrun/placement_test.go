package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

// laidOut returns the hosts of a command line's ranks, and the CPUs of those on this host, or else its error.
// The machine has two packages of four cores, and core N has the threads N and N+8.
func laidOut(line string) (hosts, cpus string, err error) {
	s, err := parse("shmrun", append(strings.Fields(line), "--dry-run"))
	if err != nil {
		return "", "", err
	}
	m := check.Must(affinity.Read(machinetest.Shape{Packages: 2, Cores: 4, Threads: 2}.FS()))
	sp, err := s.spread(m)
	if err != nil {
		return "", "", err
	}
	layout, err := launch.Host{Machine: m}.Spread(sp.hosts, s.policy)
	if err != nil {
		return "", "", err
	}
	for _, p := range layout.Placements {
		cpus += fmt.Sprint(" ", p.CPUs, map[bool]string{true: "!"}[p.Crowded])
	}
	return strings.Join(sp.hosts, ""), strings.TrimSpace(cpus), nil
}

func TestPlacesOnAHost(t *testing.T) {
	for line, want := range map[string]string{
		"--map-by slot:PE=2 --bind-to core":             "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15",
		"-n 2 --cpus-per-proc 3":                        "0-2,8-10 3-5,11-13",
		"-n 3 --map-by socket:pe=2":                     "0-1,8-9 4-5,12-13 2-3,10-11",
		"-n 3 --map-by :PE=4":                           "0-3,8-11 4-7,12-15 0-3,8-11",
		"-n 2 --map-by slot:PE=2 --use-hwthread-cpus":   "0,8 1,9",
		"-n 2 --map-by slot:PE=2 --bind-to none":        "0-15 0-15",
		"-n 2 -bind-to core:2":                          "0-1,8-9 2-3,10-11",
		"--map-by ppr:1:socket:PE=2":                    "0-1,8-9 4-5,12-13",
		"--map-by PPR:2:Package":                        "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15",
		"--map-by ppr:2:numa --bind-to core":            "0,8 1,9 4,12 5,13",
		"--map-by ppr:2:socket --rank-by span":          "0-1,8-9 4-5,12-13 2-3,10-11 6-7,14-15",
		"-n 2 --map-by ppr:1:core --bind-to socket":     "0-3,8-11 0-3,8-11",
		"--npersocket 1":                                "0-3,8-11 4-7,12-15",
		"--map-by ppr:2:node":                           "0-3,8-11 4-7,12-15",
		"-N 1":                                          "0-15",
		"-n 3 --map-by hwthread":                        "0 8 1",
		"-n 4 --bysocket --bind-to-core":                "0,8 4,12 1,9 5,13",
		"-n 4 --bysocket --bind-to core --rank-by core": "0,8 1,9 4,12 5,13",
		"-n 3 -bind-to user:5,0+2":                      "5! 0,2 5!",
		"--cpu-list 3,1 --bind-to cpu-list:ordered":     "3 1",
		"--map-by pe-list=5,2:ordered":                  "5,13 2,10",
		"-n 2 --map-by pe-list=0,2":                     "0,2,8,10 0,2,8,10",
		"-n 1 --slot-list 1:0-1":                        "4-5,12-13",
	} {
		if _, got, err := laidOut(line); got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestRanksOnHosts(t *testing.T) {
	for line, want := range map[string]string{
		"-H a,b --map-by ppr:1:socket":            "aabb",
		"-H a:4,b:4 --pernode":                    "ab",
		"-H a:4,b:4 -n 4 --loadbalance":           "aabb",
		"-H a:2,b:2 --rank-by node":               "abab",
		"-H a:2,b:2 --map-by node --rank-by slot": "aabb",
		"-H a:2,b:2,a:3 --map-by seq":             "aba",
		"-H localhost:2,b:2 --nolocal":            "bb",
		"-H a:2,b --nooversubscribe -n 3":         "aab",
		"--default-hostfile /no/such -H a":        "a",
	} {
		if got, _, err := laidOut(line); got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestPlacesThatCannotBe(t *testing.T) {
	for line, want := range map[string]string{
		"--map-by socket:PE=5":       "cannot give a rank 5 cores",
		"--map-by ppr:2":             "want ppr:N:LEVEL",
		"--map-by ppr:0:node":        "want a number",
		"--map-by core:PE=two":       `not "two"`,
		"--map-by core:dist":         `"dist" is not supported`,
		"--map-by rankfile":          "needs :file=FILE",
		"--bind-to numa:2":           "PE=N",
		"--bind-to cpu-list:ordered": "needs --cpu-list",
		"-bind-to user:99":           "cannot use CPU 99",
		"--slot-list 2:0":            "there is no package 2",
		"--rank-by moon":             "choose from slot",
		"--nolocal":                  "no host is left",
		"-n 9 --nooversubscribe":     "oversubscribe the 8 slots",
		"--xterm=0":                  "--xterm: not supported: run xterm",
		"-launcher slurm":            "srun --mpi=pmi2",
		"--stdin all":                "one rank or none",
	} {
		if _, _, err := laidOut(line); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestRankfileOverHosts(t *testing.T) {
	name := filepath.Join(t.TempDir(), "ranks")
	check.OK(t, os.WriteFile(name, []byte("rank 2=localhost slot=0\nrank 1=+n1 slot=9:9\nrank 0=localhost slot=1:2-3\n"), 0o600))
	hosts, cpus, err := laidOut("-H a,b --map-by rankfile:file=" + name)
	check.Equal(t, []any{hosts, cpus, err}, []any{"b", "6-7,14-15 0,8", nil})
	_, _, err = laidOut("-H a,b -n 4 -rf " + name)
	check.Equal(t, fmt.Sprint(err), "rankfile "+name+": no line places rank 3")
	_, _, err = laidOut("-H a,localhost -rf " + name)
	check.Equal(t, fmt.Sprint(err), "rankfile "+name+": line 2: there is no package 9: the usable ones are 0 to 1")
}
