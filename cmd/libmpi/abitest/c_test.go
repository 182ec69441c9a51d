package abitest

import (
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestC(t *testing.T) {
	for _, family := range []string{
		"environment", "threads", "info", "errors", "handlers",
		"messages", "requests", "cancel", "movement", "reductions", "neighbours", "datatypes", "large",
		"groups", "communicators", "attributes", "topologies", "ports", "spawn", "windows", "front", "gaps", "legacy",
		"persistent", "tool",
	} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			passesOnEachCount(t, compileC(t, family))
		})
	}
}

func TestPersistentCollectives(t *testing.T) {
	for _, family := range []string{"movement", "reductions", "neighbours"} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			passes(t, 3, compileC(t, family, "-DPERSISTENT"))
		})
	}
}

func TestFiles(t *testing.T) {
	t.Parallel()
	program := compileC(t, "files")
	passesOnEachCount(t, program, t.TempDir())
	t.Run("on two hosts", func(t *testing.T) { passesOnTwoHosts(t, program, t.TempDir()) })
}

func TestSessions(t *testing.T) {
	t.Parallel()
	program := compileC(t, "sessions")
	passesOnEachCount(t, program)
	passes(t, 3, program, "around the world model")
	// mpirun fails a job whose ranks have not left it in good order.
	check.Equal(t, succeed(t, installed(t, "bin/mpirun"), "-n", "2", program), "ok\nok\n")
}

func TestJoin(t *testing.T) {
	t.Parallel()
	passes(t, 2, compileC(t, "join"))
}

func TestNotedReceives(t *testing.T) {
	t.Parallel()
	program := compileC(t, "noted")
	for _, scene := range []string{"in-operator", "in-callback", "behind-sends", "second-thread"} {
		t.Run(scene, func(t *testing.T) { passes(t, 2, program, scene) })
	}
}

func TestGapsOnTwoHosts(t *testing.T) {
	t.Parallel()
	passesOnTwoHosts(t, compileC(t, "gaps"))
}

func TestWithoutLauncher(t *testing.T) {
	t.Parallel()
	if output := succeed(t, compileC(t, "spawn")); output != "ok\n" {
		t.Errorf("printed:\n%s", output)
	}
}

func TestFatalErrors(t *testing.T) {
	t.Parallel()
	program := compileC(t, "fatal")
	for _, c := range []struct {
		mistake string
		code    int // the error's class
		wanted  []string
	}{
		{"rank", 6, []string{"rank 1", "MPI_Send", "99", "MPI_ERR_RANK"}},
		{"truncate", 15, []string{"rank 1", "MPI_Recv", "MPI_ERR_TRUNCATE"}},
		{"self", 34, []string{"rank 1", "MPI_Info_get_nkeys", "MPI_ERR_INFO"}},
		{"errors-abort", 8, []string{"rank 1", "MPI_Bcast", "MPI_ERR_ROOT"}},
		{"window", 52, []string{"rank 1", "MPI_Win_create", "size is -1", "MPI_ERR_SIZE"}},
		{"abort", 42, []string{"rank 1", "MPI_Abort(42)"}},
		{"early", 16, []string{"MPI_Barrier", "before MPI_Init"}},
		{"late", 16, []string{"rank 1", "MPI_Barrier", "after MPI_Finalize"}},
	} {
		t.Run(c.mistake, func(t *testing.T) {
			output, code := run(t, job(t, 2, program, c.mistake)...)
			if code != c.code || strings.Contains(output, "survived") {
				t.Errorf("exit code %d, want %d and no survivor:\n%s", code, c.code, output)
			}
			contains(t, output, append(c.wanted, "last words")...)
		})
	}
}

func TestDeadlockReport(t *testing.T) {
	t.Parallel()
	contains(t, deadlockReport(t, 3, compileC(t, "deadlock")), "Recv from rank 1, tag 7",
		"The cycle: rank 0 waits for rank 1, which waits for rank 2, which waits for rank 0.")
}
