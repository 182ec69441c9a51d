// Package commtest runs the body of a test on several real ranks under a plain `go test`.
package commtest

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/launch"
)

// testVariable tells a rank which test it was started for.
const testVariable = "SHMPI_COMMTEST"

var (
	// rankTest is empty in the process that `go test` started.
	rankTest = os.Getenv(testVariable)
	// called holds each running *testing.T that has called Run.
	called sync.Map
)

// A rank's own children are not ranks.
func init() { _ = os.Unsetenv(testVariable) }

// Run executes body on that many processes, with no launcher installed. A failure or
// panic on any rank fails t and names the rank; if none fails and one skips, t is skipped.
// What the ranks print and log goes to t's log, with [rank] before each line.
//
// Each rank reruns the test from its start, so code before Run runs in every process, and
// t.TempDir differs between them: see [TempDir]. The rest of the function that calls Run runs only in the
// parent, and only if the ranks succeed. Call Run once per test or subtest: a second call fails.
//
// When every rank has waited 10 s with nothing moving, t fails with a report of what each waits for.
//
// Run works with t.Parallel, -race and -cover. Ranks that hang in other ways print their goroutines
// shortly before the test's -timeout.
func Run(t *testing.T, ranks int, body func(t *testing.T, world *comm.Comm)) {
	t.Helper()
	if _, again := called.LoadOrStore(t, true); again {
		t.Fatal("commtest.Run was called twice in one test: give each call a subtest of its own")
	}
	t.Cleanup(func() { called.Delete(t) })

	switch {
	case rankTest == "":
		runParent(t, ranks)
	case rankTest == t.Name():
		runRank(t, body)
	case strings.HasPrefix(t.Name(), rankTest+"/") && inBody.Load():
		// Names cannot tell that from a parallel sibling with a slash in its name.
		t.Fatalf("commtest.Run was called inside the body of %s, or in a parallel test whose name extends that one", rankTest)
	case !strings.HasPrefix(rankTest, t.Name()+"/"):
		t.SkipNow() // another job's test, and not on the way to ours
	}
}

func runParent(t *testing.T, ranks int) {
	t.Helper()
	host, err := launch.ThisHost()
	if err != nil {
		t.Fatalf("commtest: %v", err)
	}
	layout, err := host.Place(ranks, affinity.Policy{})
	if err != nil {
		t.Fatalf("commtest: %v", err)
	}
	self := launch.Self() // ranks start where this process did, since they repeat any t.Chdir
	log := newRankLog(t.Output())
	err = launch.Run(&launch.Job{
		Programs: []launch.Program{{
			Path: self.Path,
			Args: rankArgs(t),
			Env: []string{
				testVariable + "=" + t.Name(),
				dirVariable + "=" + t.TempDir(),
				"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE"), // else each rank idles for a second
			},
			Dir:   self.Dir,
			Ranks: ranks,
		}},
		Layout:      layout,
		Stdout:      log,
		Stderr:      log,
		Output:      launch.Output{Prefix: "[%j] "},
		FailOnStall: true,
	})
	log.flush()
	if err != nil {
		t.Fatalf("commtest: %v", err)
	}
	if len(log.skipped) > 0 {
		t.Skipf("commtest: %d of %d ranks skipped", len(log.skipped), ranks)
	}
	for rank := range ranks {
		if !log.entered[rankTag(rank)] {
			t.Fatalf("commtest: rank %d never reached this call of Run: a test must take the same path, and give its subtests the same names, in every process", rank)
		}
	}
}

func rankTag(rank int) string { return fmt.Sprintf("[%d] ", rank) }
