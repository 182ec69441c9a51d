package stall

import (
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/testing/check"
)

var other = CommID{First: 1, Context: 9}

func receive(peer, tag int) Call {
	return Call{Op: "Recv", Peer: peer, Tag: tag, Awaited: true, Slept: true, Site: Site{File: "/src/a.go", Line: 7}}
}

func collective(op string, root int) Call {
	call := receive(root, sentinel.Undefined)
	call.Op, call.Kind, call.Number = op, Collective, 1
	return call
}

// world gives each rank one call, or none for the zero Call.
func world(calls ...Call) []Snapshot {
	var all []int
	for rank := range calls {
		all = append(all, rank)
	}
	ranks := make([]Snapshot, len(calls))
	for rank, call := range calls {
		ranks[rank] = Snapshot{State: Running, Comms: []Comm{{Name: "the world", Entered: call.Number, Local: all}}}
		if call.Op != "" {
			ranks[rank].Calls = []Call{call}
		}
	}
	return ranks
}

func nearMisses() []Snapshot {
	ranks := world(receive(1, 5), Call{}, Call{})
	ranks[0].Comms = append(ranks[0].Comms, Comm{ID: other, Local: []int{1, 0}})
	ranks[0].Messages = []Message{
		{Source: 2, Tag: 6, Amount: "far", Count: 1},
		{Source: 1, Tag: 6, Amount: "1 int", Count: 2},
		{Source: 2, Tag: 5, Amount: "2 int", Count: 1},
		{Source: 1, Tag: 6, Amount: "the library's", Internal: true, Count: 1},
		{Source: 1, Tag: 5, Amount: "3 int", Comm: other, Count: 1},
	}
	return ranks
}

func TestNearMisses(t *testing.T) {
	want := `  rank 0: Recv from rank 1, tag 5, on the world, at a.go:7
        only the tag differs in an unreceived message of 1 int from rank 1, tag 6, on the world (the first of 2)
        only the source differs in an unreceived message of 2 int from rank 2, tag 5, on the world
        only the communicator differs in an unreceived message of 3 int from rank 1 (0 in the communicator), tag 5, on communicator 1
  ranks 1-2: outside any call
Communicator 1 has ranks 0-1.
`
	check.Equal(t, Report(nearMisses(), "/src"), want)
}

func TestCycles(t *testing.T) {
	ring := func(n int) []Snapshot {
		var calls []Call
		for rank := range n {
			calls = append(calls, receive((rank+1)%n, 0))
		}
		return world(calls...)
	}
	anyone, barrier := receive(sentinel.AnySource, 0), collective("Barrier", sentinel.Undefined)
	for name, c := range map[string]struct {
		ranks []Snapshot
		want  string
	}{
		"self":                   {ring(1), "rank 0 waits for itself."},
		"a tail is left out":     {world(receive(1, 0), receive(2, 0), receive(1, 0)), "rank 1 waits for rank 2, which waits for rank 1."},
		"long":                   {ring(100), "rank 5, which waits for a chain of 94 more, which ends at rank 0."},
		"a chain to a worker":    {world(receive(1, 0), receive(2, 0), Call{}), ""},
		"beside a worker":        {world(receive(1, 0), receive(0, 0), Call{}), "rank 0 waits for rank 1, which waits for rank 0."},
		"any source may be fed":  {world(anyone, receive(0, 0), Call{}), ""},
		"any source cannot be":   {world(anyone, receive(0, 0)), "rank 0 waits for rank 1, which waits for rank 0."},
		"a skipped collective":   {world(barrier, barrier, receive(1, 0)), "rank 2 waits for rank 1, which waits for rank 2."},
		"only the root is late":  {world(Call{}, collective("Bcast", 0), receive(1, 0)), ""},
		"a peer outside the job": {world(receive(7, 0)), ""},
	} {
		_, cycle, _ := strings.Cut(Report(c.ranks, ""), "The cycle: ")
		if cycle, _, _ = strings.Cut(cycle, "\n"); !strings.HasSuffix(cycle, c.want) || c.want == "" && cycle != "" {
			t.Errorf("%s: got %q, want %q", name, cycle, c.want)
		}
	}
}

func FuzzReport(f *testing.F) {
	f.Add(check.Must(value.Encode(nearMisses())))
	f.Add(check.Must(value.Encode(world(collective("Bcast", 1), receive(sentinel.AnySource, sentinel.AnyTag)))))
	f.Fuzz(func(t *testing.T, data []byte) {
		if ranks, err := value.Decode[[]Snapshot](data); err == nil && len(ranks) > 0 {
			if report := Report(ranks, ""); !strings.HasPrefix(report, "  rank") {
				t.Errorf("got %q", report)
			}
		}
	})
}

func TestOtherJobs(t *testing.T) {
	const job = 1<<64 - 1
	across, accept := receive(Outsider(job, 1), 5), receive(sentinel.AnySource, 0)
	across.Comm = other
	accept.Op, accept.Kind = "Accept", Meeting
	ranks := world(across, receive(0, 5), accept)
	ranks[0].Comms = append(ranks[0].Comms, Comm{ID: other, Local: []int{0}, Remote: []int{Outsider(job, 0), Outsider(job, 1)}})
	// Rank 0 does not wait for this job's rank 1, so there is no cycle.
	check.Equal(t, Report(ranks, "/src"), `  rank 0: Recv from rank 1 of another job, tag 5, on communicator 1, at a.go:7
  rank 1: Recv from rank 0, tag 5, on the world, at a.go:7
  rank 2: Accept, waiting for a client to connect, at a.go:7
Communicator 1 has rank 0 on one side and ranks 0-1 of another job on the other.
`)
}

func TestACycleOfMutexes(t *testing.T) {
	lock := func(holder int) Call { return Call{Op: "Lock", Kind: Lock, Peer: holder, Awaited: true, Slept: true} }
	check.Equal(t, Report(world(lock(1), lock(0)), ""), `  rank 0: Lock of a mutex that is held by rank 1
  rank 1: Lock of a mutex that is held by rank 0
The cycle: rank 0 waits for rank 1, which waits for rank 0.
Each holds a mutex that the next wants. Let all ranks take them in the same order.
`)
}
