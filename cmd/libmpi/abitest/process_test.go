package abitest

import (
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestSignalsAreThePrograms(t *testing.T) {
	t.Parallel()
	program := compileC(t, "signals", "-lrt")
	for _, scene := range []string{"untouched", "storm", "storm-onstack", "repair"} {
		t.Run(scene, func(t *testing.T) { passes(t, 2, program, scene) })
	}
	t.Run("spawn", func(t *testing.T) { check.Equal(t, succeed(t, program, "spawn"), "ok\n") })
	for _, where := range []string{"computing", "asleep", "busy", "busy", "busy"} {
		t.Run("a handler aborts "+where, func(t *testing.T) {
			output, code := run(t, job(t, 2, program, "abort", where)...)
			contains(t, output, "called MPI_Abort(59)")
			check.Equal(t, code, 59)
		})
	}
}

func TestOrdinaryProcess(t *testing.T) {
	t.Parallel()
	program := compileC(t, "process")
	for _, scene := range []string{"fork-first", "jumps"} {
		t.Run(scene, func(t *testing.T) { passes(t, 2, program, scene) })
	}
	t.Run("fork-later", func(t *testing.T) {
		contains(t, succeed(t, job(t, 2, program, "fork-later")...), "the child of a fork cannot call MPI")
	})
	// The size of the stack decides where the kernel places mappings, and how large a new thread's is.
	for _, stack := range []string{"8192", "524288", "$(ulimit -Hs)"} {
		t.Run("limits with a stack of "+stack, func(t *testing.T) {
			passes(t, 4, "sh", "-c", "ulimit -v 2097152 && ulimit -s "+stack+` && exec "$0" limits`, program)
		})
	}
	for how, want := range map[string]int{"abort": 3, "crash": 134} {
		t.Run("lines before "+how, func(t *testing.T) {
			output, code := run(t, job(t, 2, program, "last-lines", how)...)
			contains(t, output, "rank 0 was here", "rank 1 was here")
			check.Equal(t, strings.Count(output, "before Init"), 2)
			check.Equal(t, code, want)
		})
	}
}

func TestExceptions(t *testing.T) {
	t.Parallel()
	need(t, "c++")
	program := compile(t, installed(t, "bin/mpicxx"), "testdata/c/throws.cc")
	passes(t, 2, program)
	output, code := run(t, job(t, 1, program, "operator")...)
	contains(t, output, "from an operator")
	check.Equal(t, code, 134)
}

func TestFortranEndsBadly(t *testing.T) {
	t.Parallel()
	program := compileFortran(t, "crash.f90", "-g", "-O0")
	output, code := run(t, job(t, 1, program)...)
	contains(t, output, "to stdout", "to stderr", "crash.f90:15", "crash.f90:10")
	if code != 139 || strings.Contains(output, "goroutine") {
		t.Errorf("exit code %d:\n%s", code, output)
	}
	output, code = run(t, job(t, 1, program, "abort")...)
	contains(t, output, "to stdout", "called MPI_Abort(7)")
	check.Equal(t, code, 7)
}
