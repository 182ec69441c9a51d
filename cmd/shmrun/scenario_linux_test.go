package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func TestEveryThreadStaysInsideTheMask(t *testing.T) {
	mask := must(affinity.Mask())[1:]
	if _, err := exec.LookPath("taskset"); err != nil || len(mask) == 0 {
		t.Skip("needs taskset and two CPUs")
	}
	for _, bind := range []string{"share", "core", "package", "none"} {
		output := must(exec.Command("taskset", "-c", mask.String(), "shmrun", "-n", "3", "--bind-to", bind, "program", "threads").Output())
		threads := regexp.MustCompile(`Cpus_allowed_list:\s*(\S+)`).FindAllStringSubmatch(string(output), -1)
		if len(threads) <= 3 {
			t.Fatalf("only %d threads in %q", len(threads), output)
		}
		for _, thread := range threads {
			if slices.ContainsFunc(must(affinity.ParseSet(thread[1])), func(cpu int) bool { return !slices.Contains(mask, cpu) }) {
				t.Errorf("--bind-to %s: a thread may run on %s, outside %v", bind, thread[1], mask)
			}
		}
	}
}

func TestHybridChipGetsOneRankACore(t *testing.T) {
	chip := machinetest.Load(t, "intel-hybrid-6p-8e")
	t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, chip.FS))
	s := startPiped(t, "--report-bindings", "program", "describe")
	s.ends(0)
	check.Equal(t, strings.Count(s.seen, " of 14: "), 14)
	for _, core := range chip.Cores {
		check.Equal(t, strings.Count(s.seen, fmt.Sprintf(": cpus %v node", affinity.Set(core))), 1)
	}
}

func TestKilledInMidBarrier(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	for name, wrapper := range map[string][]string{"built by shmrun": nil, "behind go run": {"go", "run"}} {
		t.Run(name, func(t *testing.T) {
			goTemp, temp := t.TempDir(), t.TempDir()
			t.Setenv("GOTMPDIR", goTemp) // what a killed go command leaves is its own affair
			t.Setenv("TMPDIR", temp)
			s := startPiped(t, slices.Concat([]string{"-n", "2"}, wrapper, []string{"./testdata/barriers"})...)
			s.await(2, "ready\n")
			// The ranks can get this far before the launcher has had its turn to delete what it built.
			for begin := time.Now(); len(must(os.ReadDir(temp))) > 0 && time.Since(begin) < hang; {
				time.Sleep(time.Millisecond)
			}
			s.signal(syscall.SIGKILL)
			s.ends(-1)
			checkNoFiles(t, temp)
		})
	}
}

func checkNoFiles(t *testing.T, dir string) {
	t.Helper()
	if left := append(must(filepath.Glob(dir+"/*")), must(filepath.Glob("/dev/shm/*shmpi*"))...); len(left) > 0 {
		t.Errorf("files are left: %q", left)
	}
}

// The other ranks fail because of it, and may be reaped first.
func TestExitCodeIsAlwaysTheFirstCause(t *testing.T) {
	runs := 200
	if !check.Long() {
		runs = 10
	}
	for range runs {
		cmd := exec.Command("shmrun", "-n", "3", "program", "exit")
		output, _ := cmd.CombinedOutput()
		check.Equal(t, string(output), "last words\nshmrun: rank 1: exited with code 3\n")
		check.Equal(t, cmd.ProcessState.ExitCode(), 3)
	}
}

func TestPromptAmongLongLines(t *testing.T) {
	const length, lines = 100_000, 5
	keyboard, keys := pipe(t)
	near, far := pipe(t)
	cmd := exec.Command("shmrun", "sh", "-c", `printf 'name? '; read name; echo "hello $name"`, ":", "-n", "2", "sh", "-c",
		fmt.Sprintf(`for i in $(seq %d); do head -c %d /dev/zero | tr '\0' $SHMPI_RANK; echo; done`, lines, length))
	cmd.Stdin = keyboard
	s := start(t, cmd, near, far)
	s.seen = must(s.output.ReadString('?')) // nothing has been typed yet
	must(keys.WriteString("Ada\n"))
	s.ends(0)

	counts := make(map[string]int)
	for line := range strings.Lines(strings.Replace(s.seen, "name? \n", "", 1)) {
		counts[strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "name? ")]++
	}
	check.Equal(t, counts, map[string]int{"hello Ada": 1, strings.Repeat("1", length): lines, strings.Repeat("2", length): lines})
}
