package commtest

import (
	"os"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// dirVariable names a folder of the parent's, which outlives all ranks however they end.
const dirVariable = "SHMPI_COMMTEST_DIR"

// TempDir returns a new, empty folder, which is the same for all ranks of world, and is removed after the test.
// It is collective, and for the body of [Run].
func TempDir(t *testing.T, world *comm.Comm) string {
	t.Helper()
	parent := os.Getenv(dirVariable)
	if parent == "" || world == nil {
		t.Fatal("commtest.TempDir is for the body of commtest.Run, and its communicators")
	}
	var dir string
	var err error
	if world.Rank() == 0 {
		dir, err = os.MkdirTemp(parent, "")
	}
	if err = collectives.FirstError(world, err); err == nil {
		dir, err = collectives.BcastValue(world, dir, 0)
	}
	if err != nil {
		t.Fatalf("commtest: %v", err)
	}
	return dir
}
