package launch

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func place(t *testing.T, ranks int) *Layout {
	t.Helper()
	host, err := ThisHost()
	if err != nil {
		t.Fatal(err)
	}
	layout, err := host.Place(ranks, affinity.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func shell(ranks int, script string, env ...string) Program {
	return Program{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: env, Dir: "/", Ranks: ranks}
}

func TestSeveralPrograms(t *testing.T) {
	t.Setenv("WORD", "inherited")
	const script = `echo $SHMPI_RANK/$SHMPI_SIZE $WORD $PWD; printf unfinished >&2`
	var output bytes.Buffer
	err := Run(&Job{
		Programs: []Program{shell(1, script), shell(2, script, "WORD=own")},
		Layout:   place(t, 3),
		Stdout:   &output,
		Stderr:   &output,
		Output:   Output{Prefix: "[%r] "},
	})
	got := slices.Sorted(strings.SplitSeq(output.String(), "\n"))
	want := []string{"[0] 0/3 inherited /", "[0] unfinished", "[1] 1/3 own /", "[1] unfinished", "[2] 2/3 own /", "[2] unfinished"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestLateStartFailureEndsEarlierRanks(t *testing.T) {
	var output bytes.Buffer
	err := Run(&Job{
		Programs: []Program{shell(2, "sleep 1000"), {Path: "/no/such", Args: []string{"such"}, Ranks: 2}},
		Layout:   place(t, 4),
		Stdout:   &output,
		Stderr:   &output,
	})
	if ExitCode(err) != CodeNotFound || !strings.HasPrefix(err.Error(), "rank 2: cannot start such") {
		t.Errorf("got %v, code %d", err, ExitCode(err))
	}
}

func TestImaginedMachineKeepsRealCrowding(t *testing.T) {
	mask, err := affinity.Mask()
	if err != nil {
		t.Fatal(err)
	}
	ranks := len(mask) + 1
	t.Setenv(sysfsVariable, machinetest.Dir(t, machinetest.Shape{Packages: 2, Cores: ranks}.FS()))
	places := place(t, ranks).places
	for rank, p := range places {
		if !p.Crowded || p.Node != -1 {
			t.Errorf("rank %d is told %+v", rank, p)
		}
	}
	if places[0].NUMA != 0 || places[ranks-1].NUMA != 1 {
		t.Errorf("the ranks do not believe in two nodes: %+v", places)
	}
}

func TestVerdict(t *testing.T) {
	type report struct {
		rank, code int
		text       string
		ownWords   bool
	}
	for _, c := range []struct {
		name    string
		reports []report
		missed  map[int]int
		want    Failure
	}{
		{"the first", []report{{2, 5, "a", false}, {0, 6, "b", false}}, nil, Failure{5, "rank 2: a"}},
		{"own words, seen late", []report{{0, 1, "exit", false}, {0, 9, "rank 0: why\n", true}}, nil, Failure{9, "rank 0: why"}},
		{"own words, seen early", []report{{0, 9, "why", true}, {0, 1, "exit", false}}, nil, Failure{9, "rank 0: why"}},
		{"shared", []report{{1, 1, "rank 1: x", true}, {0, 1, "rank 0: x", true}, {3, 1, "x", true}, {2, 1, "y", true}}, nil, Failure{1, "ranks 0-1,3: x"}},
		{"a chain", []report{{0, 1, "gone", true}, {1, 1, "gone", true}, {2, 3, "exit", false}}, map[int]int{0: 1, 1: 2}, Failure{3, "rank 2: exit"}},
		{"a victim that looks alike", []report{{0, 1, "exit", false}, {1, 1, "exit", false}}, map[int]int{0: 1}, Failure{1, "rank 1: exit"}},
		{"a peer that left cleanly", []report{{0, 1, "gone", true}}, map[int]int{0: 1}, Failure{1, "rank 0: gone"}},
		{"a cycle", []report{{0, 1, "a", true}, {1, 2, "b", true}}, map[int]int{0: 1, 1: 0}, Failure{2, "rank 1: b"}},
	} {
		var v verdict
		for _, r := range c.reports {
			v.record(r.rank, Failure{r.code, r.text}, r.ownWords)
		}
		got, _ := v.cause(func(rank int) (int, bool) { peer, ok := c.missed[rank]; return peer, ok })
		if *got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, *got, c.want)
		}
	}
}
