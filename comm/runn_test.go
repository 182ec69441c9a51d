package comm_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
)

func TestRunN(t *testing.T) {
	dir := t.TempDir()
	program, shmrun := filepath.Join(dir, "selfstart"), filepath.Join(dir, "shmrun")
	check.Must(exec.Command("go", "build", "-o", dir, "./testdata/selfstart", "../cmd/shmrun").Output())
	check.OK(t, os.Mkdir(filepath.Join(dir, "inner"), 0o700))
	start := func(words ...string) *jobtest.Job {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = dir
		return jobtest.Start(t, cmd)
	}
	lines := func(words ...string) []string {
		job := start(words...)
		check.Must(io.WriteString(job.Stdin, "input"))
		check.OK(t, job.Stdin.Close())
		stdout, _ := job.End(0)
		return slices.Sorted(strings.Lines(stdout))
	}
	says := func(job *jobtest.Job, code int, phrase string) {
		if _, stderr := job.End(code); !strings.Contains(stderr, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, stderr)
		}
	}

	check.Equal(t, lines(program, "3", "a b"), lines(shmrun, "-n", "3", program, "7", "a b"))
	check.Equal(t, lines(program, "0", ""), lines(shmrun, program, "-1", ""))
	check.Equal(t, strings.HasPrefix(lines(program, "2", "x")[0], `0 of 2: "x" "input" on `), true)
	says(start(program, "2", "fail"), 1, "selfstart: rank 1: boom\n")
	says(start(program, "-1", ""), 2, "1 to 1024 ranks, not -1")
	says(start("env", "MPIEXEC_TIMEOUT=1", program, "2", "deadlock"), 124, "The ranks after 1s")
	says(start("env", "OMPI_COMM_WORLD_SIZE=2", program, "2", ""), 1, "Open MPI's mpirun")

	job := start(program, "2", "wait")
	check.Equal(t, job.Line()+job.Line(), "waitingwaiting")
	check.OK(t, job.Process.Signal(syscall.SIGTERM))
	says(job, 143, "killed by SIGTERM")
}
