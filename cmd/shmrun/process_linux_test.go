package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// hang only bounds a test that has already gone wrong.
const hang = time.Minute

// A session is a running shmrun.
type session struct {
	*testing.T
	cmd    *exec.Cmd
	output *bufio.Reader
	seen   string
	// Every descendant inherits the other end of witness, so EOF means that none is left.
	witness *os.File
}

// start gives shmrun the file far as its streams, and reads them from near.
func start(t *testing.T, cmd *exec.Cmd, near, far *os.File) *session {
	witness, inherited := pipe(t)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = far, far, []*os.File{inherited}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	_, _ = far.Close(), inherited.Close()
	_, _ = near.SetReadDeadline(time.Now().Add(hang)), witness.SetReadDeadline(time.Now().Add(hang))
	return &session{T: t, cmd: cmd, output: bufio.NewReader(near), witness: witness}
}

func startPiped(t *testing.T, args ...string) *session {
	near, far := pipe(t)
	return start(t, exec.Command("shmrun", args...), near, far)
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

// await reads until the text has shown that many times in all.
func (s *session) await(count int, text string) {
	s.Helper()
	for strings.Count(s.seen, text) < count {
		b, err := s.output.ReadByte()
		if err != nil {
			s.Fatalf("waiting for %d of %q after %q: %v", count, text, s.seen, err)
		}
		s.seen += string(b)
	}
}

func (s *session) signal(sig syscall.Signal) {
	if err := s.cmd.Process.Signal(sig); err != nil {
		s.Fatal(err)
	}
}

// ends checks shmrun's exit code, which is -1 after a signal, and that it left no process.
func (s *session) ends(code int) {
	s.Helper()
	rest, _ := io.ReadAll(s.output)
	s.seen += string(rest)
	if _, err := io.ReadAll(s.witness); err != nil {
		s.Fatalf("a process is left: %v; output %q", err, s.seen)
	}
	if _ = s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != code {
		s.Errorf("%v, want code %d; output %q", s.cmd.ProcessState, code, s.seen)
	}
}

func TestNothingOutlivesAKilledLauncher(t *testing.T) {
	for name, script := range map[string]string{
		"rank":                  "exec rank spin",
		"behind a wrapper":      "rank spin; true",
		"in another session":    "setsid rank spin; true",
		"that never joins":      "sleep 1000 & echo ready; wait",
		"of a rank that exited": "sleep 1000 & echo ready; [ $SHMPI_RANK = 0 ] || wait",
	} {
		t.Run(name, func(t *testing.T) {
			// Unbound ranks start in order, so by rank 2's "ready" the others are wholly set up.
			s := startPiped(t, "--bind-to", "none", "-n", "3", "sh", "-c", "[ $SHMPI_RANK = 2 ] && echo ready && exec sleep 1000; "+script)
			s.await(3, "ready\n")
			s.signal(syscall.SIGKILL)
			s.ends(-1)
		})
	}
}

func TestNothingOutlivesAFinishedJob(t *testing.T) {
	startPiped(t, "-n", "2", "sh", "-c", "sleep 1000 & true").ends(0)
}

func TestStubbornRankIsKilled(t *testing.T) {
	s := startPiped(t, "-n", "1", "sh", "-c", "trap 'exit 5' USR1; setsid env --ignore-signal=USR1 rank spin & wait")
	s.await(1, "ready\n")
	s.signal(syscall.SIGUSR1)
	s.ends(5)
}

func TestSignalEndsTheJob(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		s := startPiped(t, "-n", "2", "sh", "-c", "echo ready; exec sleep 1000")
		s.await(2, "ready\n")
		s.signal(sig)
		s.ends(128 + int(sig))
		s.await(1, "killed by "+unix.SignalName(sig))
	}
}

func TestTerminal(t *testing.T) {
	near, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("no pseudo-terminals: %v", err)
	}
	defer func() { _ = near.Close() }()
	var far *os.File
	_ = must(near.SyscallConn()).Control(func(fd uintptr) {
		_ = unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0)
		far = must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(int(fd), unix.TIOCGPTN))), os.O_RDWR|unix.O_NOCTTY, 0))
	})
	cmd := exec.Command("shmrun", "-n", "3", "rank", "signals")
	cmd.Stdin, cmd.SysProcAttr = far, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s := start(t, cmd, near, far)

	s.await(1, "name? ")
	must(near.WriteString("Ada\n"))
	s.await(1, "hello Ada")
	s.await(3, "ready")

	must(near.WriteString("\x03"))
	s.await(3, "interrupt\r\n")
	s.signal(syscall.SIGUSR1) // a doubled Ctrl-C would show before this
	s.await(3, "user defined signal 1")
	must(near.WriteString("\x03"))
	s.ends(130)
	if n := strings.Count(s.seen, "interrupt\r\n"); n != 3 {
		t.Errorf("3 ranks were interrupted %d times: %q", n, s.seen)
	}
}

func BenchmarkStartAndEnd(b *testing.B) {
	for _, ranks := range []string{"2", "256"} {
		b.Run(ranks, func(b *testing.B) {
			for b.Loop() {
				must(exec.Command("shmrun", "-n", ranks, "rank", "join").Output())
			}
		})
	}
}
