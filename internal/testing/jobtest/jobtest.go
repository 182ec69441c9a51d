// Package jobtest runs separate jobs for a test, under the real shmrun or another launcher.
// Their program is the test binary itself, which then plays a role in place of running tests.
package jobtest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A Role is the main function of a rank. Its t can only fail and log.
type Role func(t testing.TB, world *comm.Comm, args []string)

const rolePrefix = "role="

var (
	self = check.Must(os.Executable())
	dir  string
)

// Main is a package's TestMain.
func Main(m *testing.M, roles map[string]Role) {
	if len(os.Args) > 1 && strings.HasPrefix(os.Args[1], rolePrefix) {
		comm.Run(func(world *comm.Comm) error {
			roles[strings.TrimPrefix(os.Args[1], rolePrefix)](rankT{}, world, os.Args[2:])
			return nil
		})
		return
	}
	dir = check.Must(os.MkdirTemp("", "jobtest"))
	defer func() { _ = os.RemoveAll(dir) }()
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	m.Run()
}

type rankT struct{ testing.TB }

func (rankT) Helper()                             {}
func (rankT) Logf(format string, args ...any)     { fmt.Fprintf(os.Stderr, format+"\n", args...) }
func (t rankT) Skipf(format string, args ...any)  { t.Fatalf(format, args...) }
func (t rankT) Fatal(args ...any)                 { t.Fatalf("%s", fmt.Sprint(args...)) }
func (t rankT) Errorf(format string, args ...any) { t.Fatalf(format, args...) }
func (t rankT) Fatalf(format string, args ...any) {
	t.Logf(format+"\n%s", append(args, debug.Stack())...)
	comm.Abort(1)
}

// Program is the command line of a rank that plays a role.
func Program(role string, args ...string) []string {
	return append([]string{self, rolePrefix + role}, args...)
}

// Shmrun is the path of the launcher, which is built when it is first needed.
var Shmrun = sync.OnceValue(func() string {
	path := filepath.Join(dir, "shmrun")
	if out, err := exec.Command("go", "build", "-o", path, "github.com/shmpi/shmpi/cmd/shmrun").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	return path
})

// A Job is a command that runs beside the test.
type Job struct {
	Process *os.Process
	Stdin   io.WriteCloser

	t      testing.TB
	wait   func() error
	stdout *bufio.Reader
	stderr strings.Builder
}

// patience turns a hang into a failure.
const patience = 2 * time.Minute

// Start starts a command, which is killed when the test ends.
func Start(t testing.TB, cmd *exec.Cmd) *Job {
	t.Helper()
	j := &Job{t: t, Stdin: check.Must(cmd.StdinPipe()), stdout: bufio.NewReader(check.Must(cmd.StdoutPipe())), wait: sync.OnceValue(cmd.Wait)}
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &j.stderr, time.Second, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check.OK(t, cmd.Start())
	j.Process = cmd.Process
	kill := func() { _ = cmd.Process.Kill() }
	timer := time.AfterFunc(patience, kill)
	t.Cleanup(func() {
		timer.Stop()
		kill()
		if _ = j.wait(); t.Failed() {
			t.Logf("%q said:\n%s", cmd.Args, &j.stderr)
		}
	})
	return j
}

// Line returns the job's next line of output.
func (j *Job) Line() string {
	j.t.Helper()
	line, err := j.stdout.ReadString('\n')
	check.OK(j.t, err)
	return strings.TrimSuffix(line, "\n")
}

// End waits for the job, checks its exit code, and returns the rest of its output.
func (j *Job) End(code int) (stdout, stderr string) {
	j.t.Helper()
	rest := check.Must(io.ReadAll(j.stdout))
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](j.wait()); ok {
		got = exit.ExitCode()
	}
	if got != code {
		j.t.Fatalf("exit code %d, want %d, after printing:\n%s", got, code, rest)
	}
	return string(rest), j.stderr.String()
}
