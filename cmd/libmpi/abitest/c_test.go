package abitest

import (
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

func TestC(t *testing.T) {
	for _, family := range []string{
		"environment", "threads", "info", "errors", "handlers",
		"messages", "requests", "cancel", "movement", "reductions", "neighbours", "datatypes", "large",
		"groups", "communicators", "attributes", "topologies", "ports", "spawn", "windows", "front", "gaps", "legacy",
	} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			passesOnEachCount(t, compileC(t, family))
		})
	}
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
	program, hosts := compileC(t, "gaps"), nettest.Hosts(t, 2)
	command := hosts[0].Command("env", "SHMPI_SSH="+nettest.Login(t, hosts), installed(t, "bin/shmrun"), "-H", hosts[0].IP+","+hosts[1].IP, program)
	check.Equal(t, succeed(t, command.Args...), "ok\nok\n")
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
		{"unsupported", 55, []string{"rank 1", "MPI_Win_create", "MPI_ERR_UNSUPPORTED_OPERATION"}},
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
	program := compileC(t, "deadlock")
	// On a busy machine the timeout may come before the deadlock, so it grows until there is a cycle to see.
	var output string
	for _, timeout := range []string{"1", "5", "25"} {
		var code int
		if output, code = run(t, installed(t, "bin/shmrun"), "--timeout", timeout, "-n", "3", program); code != 124 {
			t.Fatalf("exit code %d, want 124:\n%s", code, output)
		}
		if strings.Contains(output, "The cycle") {
			break
		}
	}
	contains(t, output, "Recv from rank 1, tag 7",
		"The cycle: rank 0 waits for rank 1, which waits for rank 2, which waits for rank 0.")
}
