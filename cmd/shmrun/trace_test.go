package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestProfile(t *testing.T) {
	out, err := sampleCommand(t, "traffic", 2, "--profile").CombinedOutput()
	for _, want := range []string{`\AProfile of 2 ranks`, `Sendrecv +6000 +1\.5 MiB `, `Barrier +2 +0 B `, `all calls +6002 `, `Imbalance: .*\n\z`} {
		if !regexp.MustCompile(want).Match(out) || err != nil {
			t.Fatalf("%v; no %q in:\n%s", err, want, out)
		}
	}
}

func TestTrace(t *testing.T) {
	for _, c := range []struct {
		sample   string
		code     int
		complete []string // the tracks that must have every call
	}{
		{"traffic", 0, []string{"rank 0", "rank 1"}},
		{"traffic-and-abort", 5, []string{"rank 0"}},
		{"traffic-and-kill", 137, nil},
	} {
		path := filepath.Join(t.TempDir(), "trace.json")
		cmd := sampleCommand(t, c.sample, 2, "--trace", path)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != c.code {
			t.Fatalf("%s: %v: %s", c.sample, cmd.ProcessState, out)
		}
		var trace struct {
			TraceEvents []struct {
				Name    string
				Tid     int
				TS, Dur float64
				Args    struct {
					Name             string
					Peer, Tag, Bytes int
				}
			}
		}
		check.OK(t, json.Unmarshal(must(os.ReadFile(path)), &trace))
		tracks, ends, calls := map[int]string{}, map[int]float64{}, map[string]int{}
		for _, e := range trace.TraceEvents {
			switch e.Name {
			case "thread_name":
				tracks[e.Tid] = e.Args.Name
			case "Sendrecv":
				if e.TS < ends[e.Tid]-1e-4 || e.Args.Peer != 2-e.Tid || e.Args.Tag != 3 || e.Args.Bytes != 256 {
					t.Fatalf("%s: %+v follows a call that ended at %v", c.sample, e, ends[e.Tid])
				}
				ends[e.Tid] = e.TS + e.Dur
				calls[tracks[e.Tid]]++
			}
		}
		check.Equal(t, len(calls), 2)
		for _, track := range c.complete {
			check.Equal(t, calls[track], swapRounds)
		}
	}
}

func TestTraceThatCannotBeWritten(t *testing.T) {
	out, err := sampleCommand(t, "traffic", 2, "--trace", "/dev/full").CombinedOutput()
	if wantPhrases(t, string(out), "cannot write the trace", "no space left"); err == nil {
		t.Error("the job succeeded")
	}
}
