package main

import (
	"fmt"
	"maps"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestEachRankGetsItsShareOfASerialSort(t *testing.T) {
	inputs := maps.Clone(distributions)
	inputs["both ends"] = func(i uint64) uint64 { return mix(i)%64 - 32 }
	inputs["one outlier"] = func(i uint64) uint64 { return max(mix(i)>>30, i-1) }
	inputs["near the top"] = func(i uint64) uint64 { return math.MaxUint64 - mix(i)%3_000_001 }
	for _, ranks := range []int{1, 2, 3, 5, 8} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				for _, name := range slices.Sorted(maps.Keys(inputs)) {
					for _, total := range []int{0, 1, ranks - 1, ranks + 1, 1000, 40_001} {
						lo, hi := world.Share(total)
						want := generate(inputs[name], 0, total)
						slices.Sort(want)
						got := check.Must(sortKeys(world, generate(inputs[name], lo, hi)))
						if !slices.Equal(got, want[lo:hi]) {
							t.Fatalf("%d keys, %s: not the serial order", total, name)
						}
					}
				}
			})
		})
	}
}

func TestVerifyFindsEachFault(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		before := fingerprint([][]uint64{{6, 2}, {5, 1}, {2, 4}}[world.Rank()])
		for _, c := range []struct {
			keys [][]uint64
			want string
		}{
			{[][]uint64{{1, 2}, {2, 4}, {5, 6}}, "<nil>"},
			{[][]uint64{{1, 2}, {2, 4}, {6, 5}}, "out of order"},
			{[][]uint64{{1, 2}, {2, 5}, {4, 6}}, "out of order"},
			{[][]uint64{{1, 2}, {3, 3}, {5, 6}}, "not those that went in"},
			{[][]uint64{{1, 2, 2}, {4}, {5, 6}}, "on rank 0: it holds 3 keys"},
		} {
			if got := fmt.Sprint(verify(world, c.keys[world.Rank()], 2, before)); !strings.Contains(got, c.want) {
				t.Errorf("%v: got %q, want %q", c.keys, got, c.want)
			}
		}
	})
}

func TestTheCommand(t *testing.T) {
	program := filepath.Join(t.TempDir(), "sort")
	check.Must(exec.Command("go", "build", "-o", program, ".").Output())
	out := check.Must(exec.Command(program, "-n", "2", "-keys", "300000", "-dist", "skewed").Output())
	if !regexp.MustCompile(`^sorted 300000 keys \(skewed\) with -n 2 in [\d.]+ s, .* checked\n$`).Match(out) {
		t.Errorf("printed %q", out)
	}
	for _, args := range []string{"-keys -1", "-keys 1073741825", "-keys many", "-dist normal", "-fast", "keys.txt"} {
		if out, err := exec.Command(program, strings.Fields(args)...).CombinedOutput(); err == nil || !strings.Contains(string(out), "sage") {
			t.Errorf("sort %s: got %v and %q", args, err, out)
		}
	}
}
