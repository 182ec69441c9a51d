// Package exampletest runs the examples that join a job. The testing package cannot, since a process joins only once.
package exampletest

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// variable names the test that a rank was started for.
const variable = "SHMPI_EXAMPLETEST"

// Run runs an example on that many ranks, in an empty folder, as a subtest. They must print the lines, in any order.
func Run(t *testing.T, name string, example func(), ranks int, lines ...string) {
	t.Run(name, func(t *testing.T) {
		if os.Getenv(variable) == t.Name() {
			example()
			syscall.Exit(0) // os.Exit would fail the test
		}
		program := launch.Self()
		program.Args = []string{program.Path, "-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"}
		program.Env, program.Dir, program.Ranks = []string{variable + "=" + t.Name()}, t.TempDir(), ranks
		var out strings.Builder
		err := launch.Run(&launch.Job{
			Programs: []launch.Program{program}, Layout: check.Must(check.Must(launch.ThisHost()).Place(ranks, affinity.Policy{})),
			Stdout: &out, Stderr: &out, FailOnStall: true,
		})
		got := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(lines))) {
			t.Errorf("got %q and %v, want %q", got, err, lines)
		}
	})
}
