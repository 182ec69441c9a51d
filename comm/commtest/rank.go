package commtest

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/shmpi/shmpi/comm"
)

var (
	// inBody is set while the body and its subtests run.
	inBody atomic.Bool
	// toParent stays the pipe to the parent, even if a test replaces os.Stdout.
	toParent = os.Stdout
)

// runRank does not return.
func runRank(t *testing.T, body func(t *testing.T, world *comm.Comm)) {
	t.Helper()
	inBody.Store(true)
	tell(t, enteredMark)
	world, err := comm.Init()
	if err != nil {
		t.Fatalf("commtest: %v", err)
	}
	returned := false
	// A cleanup runs after the body's own cleanups and parallel subtests, which may communicate.
	t.Cleanup(func() {
		inBody.Store(false)
		if t.Failed() || !returned && !t.Skipped() {
			return // peers learn of a failure or panic from the exit, when its report is out
		}
		if returned {
			tell(t, returnedMark)
		} else {
			tell(t, skippedMark)
		}
		_ = comm.Finalize() // an error means that the body has called it
	})
	body(t, world)
	returned = true
	// Unlike os.Exit, this lets the testing package clean up, report races and write coverage.
	t.SkipNow()
}

func tell(t *testing.T, mark string) {
	if _, err := toParent.WriteString(mark); err != nil {
		t.Errorf("commtest: %v", err)
	}
}
