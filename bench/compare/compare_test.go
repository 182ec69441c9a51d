package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestTwinRunsEveryCase(t *testing.T) {
	hasHeader := func(p *peer) bool { // Debian packages it apart from mpicc
		preprocess := exec.Command(p.mpicc, "-E", "-x", "c", "-")
		preprocess.Stdin = strings.NewReader("#include <mpi.h>\n")
		return preprocess.Run() == nil
	}
	if testing.Short() || !slices.ContainsFunc(findPeers(os.Getenv("PATH"), nil), hasHeader) {
		t.Skip("needs mpicc and mpiexec on PATH, mpi.h, and no -short")
	}
	opts := check.Must(parseOptions([]string{"-cases", "all", "-sizes", "13,1K", "-rounds", "1", "-time", "50us", "-mpi", t.TempDir(), "-out", t.TempDir()}))
	c := &contest{options: opts, work: t.TempDir()}
	check.OK(t, c.build(t.Context()))
	check.OK(t, c.race(t.Context()))
	check.OK(t, c.report())
	if len(c.entrants) < 2 {
		t.Fatalf("no peer ran: %q", c.skipped)
	}
	check.Equal(t, len(c.points), 2*len(twinCases)-1)
	for _, e := range c.entrants {
		for _, p := range c.points {
			if e.figure(p, 0) == 0 {
				t.Errorf("%s has no figure for %v", e.name, p)
			}
		}
	}
	report := string(check.Must(os.ReadFile(filepath.Join(opts.folder, "README.md"))))
	check.Equal(t, strings.Contains(report, "skipped "+opts.prefixes[0]), true)
}

func TestOnlyAlikeBatchesCount(t *testing.T) {
	p := point{"scan", 8}
	e := &entrant{batches: []batch{{p, 1, 60, 60}, {p, 2, 70, 50}, {p, 3, 60, 60}, {p, 9, 60, 300}, {p, 9, 300, 300}}}
	check.Equal(t, e.figure(p, 60), 2)
	check.Equal(t, e.figure(p, 300), 0)
	check.Equal(t, e.figure(p, 0), 3)
}

func FuzzBatches(f *testing.F) {
	f.Add("BenchmarkScan/ranks=2/bytes=8\t9\t70.00 ns/op\t60 line-before-ns\t61 line-after-ns\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, b := range parseBatches(text) {
			if b.name == "" || b.bytes < 0 || b.ns < 0 {
				t.Errorf("%q gave %v", text, b)
			}
		}
	})
}
