package abitest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

// patience only ends a hang, so it is far more than any job needs.
const patience = 30 * time.Second

// One rank has no peer, two have the same one on both sides, and five are no power of two.
var rankCounts = []int{1, 2, 5}

var strict = []string{"-O2", "-Wall", "-Werror"}

// run returns a command's output and exit code. The command gets a folder of published names to itself.
func run(t *testing.T, command ...string) (output string, code int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience+patience/2) // shmrun's report comes first
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "SHMPI_NAMES="+filepath.Join(t.TempDir(), "names"))
	cmd.WaitDelay = patience / 4
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func succeed(t *testing.T, command ...string) string {
	t.Helper()
	output, code := run(t, command...)
	if code != 0 {
		t.Fatalf("%q: exit code %d\n%s", command, code, output)
	}
	return output
}

// compile returns the path of what the compiler made.
func compile(t *testing.T, compiler string, arguments ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	succeed(t, slices.Concat([]string{compiler, "-o", program}, strict, arguments)...)
	return program
}

func cSource(name string) string { return "testdata/c/" + name + ".c" }

func compileC(t *testing.T, name string, more ...string) string {
	t.Helper()
	return compile(t, installed(t, "bin/shmpicc"), append([]string{"-pthread", cSource(name)}, more...)...)
}

func compileFortran(t *testing.T, file string, more ...string) string {
	t.Helper()
	need(t, "gfortran")
	return compile(t, installed(t, "bin/shmpifort"), append([]string{"-J", t.TempDir(), "testdata/fortran/" + file}, more...)...)
}

// job is the command that starts some ranks. The arguments are more options, the program, and its own.
func job(t *testing.T, ranks int, arguments ...string) []string {
	t.Helper()
	timeout := strconv.Itoa(int(patience.Seconds()))
	return append([]string{installed(t, "bin/shmrun"), "--timeout", timeout, "-n", strconv.Itoa(ranks)}, arguments...)
}

// passes wants an "ok" from each rank, and no other output.
func passes(t *testing.T, ranks int, arguments ...string) {
	t.Helper()
	if output := succeed(t, job(t, ranks, arguments...)...); output != strings.Repeat("ok\n", ranks) {
		t.Errorf("%d ranks printed:\n%s", ranks, output)
	}
}

func passesOnEachCount(t *testing.T, command ...string) {
	for _, ranks := range rankCounts {
		t.Run(strconv.Itoa(ranks), func(t *testing.T) { passes(t, ranks, command...) })
	}
}

func passesOnTwoHosts(t *testing.T, command ...string) {
	t.Helper()
	hosts := nettest.Hosts(t, 2)
	launcher := hosts[0].Command("env", "SHMPI_SSH="+nettest.Login(t, hosts), installed(t, "bin/shmrun"), "-H", hosts[0].IP+","+hosts[1].IP)
	check.Equal(t, succeed(t, append(launcher.Args, command...)...), "ok\nok\n")
}

// deadlockReport lengthens the timeout until there is a cycle to see, since on a busy machine it may come before the deadlock.
func deadlockReport(t *testing.T, ranks int, command ...string) (output string) {
	t.Helper()
	for _, timeout := range []string{"1", "5", "25"} {
		var code int
		if output, code = run(t, append([]string{installed(t, "bin/shmrun"), "--timeout", timeout, "-n", strconv.Itoa(ranks)}, command...)...); code != 124 {
			t.Fatalf("exit code %d, want 124:\n%s", code, output)
		}
		if strings.Contains(output, "The cycle") {
			break
		}
	}
	return output
}

func contains(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}

// save writes a temporary file, and returns its path.
func save(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
