package main

import (
	"flag"
	"fmt"
	"maps"
	"math"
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
						all := shares{total, ranks}
						first, n := all.start(world.Rank()), all.length(world.Rank())
						want := generate(inputs[name], 0, total)
						slices.Sort(want)
						got := check.Must(sortKeys(world, all, generate(inputs[name], first, n)))
						if !slices.Equal(got, want[first:][:n]) {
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
			want error
		}{
			{[][]uint64{{1, 2}, {2, 4}, {5, 6}}, nil},
			{[][]uint64{{1, 2}, {2, 4}, {6, 5}}, errOrder},
			{[][]uint64{{1, 2}, {2, 5}, {4, 6}}, errOrder},
			{[][]uint64{{1, 2, 5}, {}, {2, 4, 6}}, errOrder},
			{[][]uint64{{1, 2}, {3, 3}, {5, 6}}, errKeys},
			{[][]uint64{{1, 2, 2}, {4}, {5, 6}}, errBalance},
		} {
			check.Is(t, verify(world, shares{6, 3}, c.keys[world.Rank()], before), c.want)
		}
	})
}

func TestRankZeroPrintsTheTime(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		var stdout strings.Builder
		check.OK(t, run(world, []string{"-keys", "300000", "-dist", "skewed"}, &stdout))
		want := []string{`^sorted 300000 keys \(skewed\) with -n 2 in [\d.]+ s, .* checked\n$`, `^$`}[world.Rank()]
		if !regexp.MustCompile(want).MatchString(stdout.String()) {
			t.Errorf("printed %q", &stdout)
		}
	})
}

func TestBadOptions(t *testing.T) {
	for _, args := range []string{"-keys -1", "-keys 1073741825", "-keys many", "-dist normal", "-fast", "keys.txt"} {
		words := strings.Fields(args)
		if err := check.Err(parseOptions(words)); !strings.Contains(fmt.Sprint(err), words[0]) {
			t.Errorf("sort %s: got the error %v", args, err)
		}
	}
	check.Is(t, check.Err(parseOptions([]string{"-h"})), flag.ErrHelp)
}
