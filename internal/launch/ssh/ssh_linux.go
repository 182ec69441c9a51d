// Package ssh starts a launcher's agent on another host, and says in one line why that failed.
//
// The command line names only the host and the agent. The agent speaks first, with one line that holds its version.
package ssh

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/sys/signals"
)

const (
	commandVariable = "SHMPI_SSH"   // a shell command that takes a host and a command line
	agentVariable   = "SHMPI_AGENT" // the path of shmrun on other hosts

	// A terminal would alter the bytes, and nobody could answer a prompt.
	defaultCommand = "ssh -T -x -o BatchMode=yes"

	// It takes both to make a process an agent, so that whoever may choose only a program's arguments cannot.
	roleFlag, roleVariable = "--shmpi-agent", "SHMPI_AS_AGENT"

	greeting = "shmpi agent "
	// exitPatience runs from hanging up to killing ssh.
	exitPatience = 2 * time.Second
)

// IsAgent reports whether Start has started this process.
func IsAgent() bool {
	return len(os.Args) == 2 && os.Args[1] == roleFlag && os.Getenv(roleVariable) != "" &&
		os.Getuid() == os.Geteuid() && os.Getgid() == os.Getegid()
}

// Greet is the first thing that an agent does.
func Greet(version int) error {
	_, err := fmt.Printf("%s%d\n", greeting, version)
	return errors.Join(err, os.Unsetenv(roleVariable))
}

// A Session reads the agent's stdout and writes its stdin.
type Session struct {
	*bufio.Reader
	io.Writer

	agent         string
	stdin, stdout *os.File
	cmd           *exec.Cmd
	stderr        tail
	exited        chan struct{}
	closing       sync.Once
}

// Start runs ssh, which dies with the calling thread. The host must have passed hostlist.Unify.
func Start(host string) (*Session, error) {
	self, err := os.Executable()
	s := &Session{agent: cmp.Or(os.Getenv(agentVariable), self), exited: make(chan struct{})}
	if s.agent == "" {
		return nil, err
	}
	// Whatever the login shell is, it has only single quotes to read.
	remote := fmt.Sprintf(`sh -c 'export %s=1; exec "$0" %s' %s`, roleVariable, roleFlag, quote(s.agent))
	command := cmp.Or(program, strings.TrimSpace(os.Getenv(commandVariable)), defaultCommand)
	s.cmd = exec.Command("/bin/sh", "-c", "exec "+command+` "$@"`, "sh", host, remote)
	// In a session of its own it gets none of a terminal's signals.
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}

	input, stdin, inputErr := os.Pipe()
	stdout, output, outputErr := os.Pipe()
	defer closeAll(input, output)
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = input, output, &s.stderr
	s.cmd.WaitDelay = 100 * time.Millisecond // a shared connection's master may keep stderr open
	if err = errors.Join(inputErr, outputErr); err == nil {
		signals.WithProgramMask(func() { err = s.cmd.Start() })
	}
	if err != nil {
		closeAll(stdin, stdout)
		return nil, err
	}
	s.Reader, s.Writer, s.stdin, s.stdout = bufio.NewReader(stdout), stdin, stdin, stdout
	go func() {
		_ = s.cmd.Wait() // Explain reads the state
		close(s.exited)
	}()
	return s, nil
}

// Await waits for the greeting of an agent of this version.
func (s *Session) Await(version int, patience time.Duration) error {
	_ = s.stdout.SetReadDeadline(time.Now().Add(patience)) // fails only after Close
	line, err := s.ReadSlice('\n')
	_ = s.stdout.SetReadDeadline(time.Time{})
	switch {
	case len(line) > 0:
		return checkGreeting(string(line), version)
	case errors.Is(err, os.ErrDeadlineExceeded):
		s.Kill()
		return fmt.Errorf("ssh has not logged in after %v%s", patience, s.stderr.summary())
	}
	why := s.Explain()
	switch code := s.cmd.ProcessState.ExitCode(); {
	case code == 255 || code < 0: // ssh's own
		return why
	case strings.Contains(why.Error(), s.agent) || strings.Contains(why.Error(), roleFlag):
		return fmt.Errorf("cannot run %s there: install this release at that path, or set %s to the path of shmrun there (%w)", s.agent, agentVariable, why)
	default:
		return fmt.Errorf("%w; check %s and %s", why, commandVariable, agentVariable)
	}
}

func checkGreeting(line string, version int) error {
	theirs, isAgent := strings.CutPrefix(line, greeting)
	switch noise, _, _ := strings.Cut(line, greeting); {
	case !isAgent:
		return fmt.Errorf("the login printed %.80q: keep the shell's start-up files silent when it is not interactive", strings.TrimSpace(noise))
	case strings.HasSuffix(theirs, "\r\n"):
		return fmt.Errorf("ssh has made a terminal: add -T to %s", commandVariable)
	case theirs != fmt.Sprintln(version):
		return fmt.Errorf("the agent speaks protocol %.20q, and this launcher \"%d\": install one release of shmpi on all hosts", strings.TrimSpace(theirs), version)
	}
	return nil
}

// Explain closes a session that has broken, and says how ssh ended.
func (s *Session) Explain() error {
	s.Close()
	return fmt.Errorf("ssh ended with %v%s", s.cmd.ProcessState, s.stderr.summary())
}

// Close hangs up, and gives the agent a moment to end its ranks and exit. Any goroutine may call it, also again.
func (s *Session) Close() {
	s.closing.Do(func() {
		closeAll(s.stdin)
		select {
		case <-s.exited:
		case <-time.After(exitPatience):
			s.Kill()
		}
		closeAll(s.stdout)
	})
}

// Kill ends ssh at once, with any wrapper around it.
func (s *Session) Kill() {
	select {
	case <-s.exited: // the number may be someone else's
	default:
		_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL)
		<-s.exited
	}
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

// A tail keeps the end of what ssh complains of. It is read once ssh has ended.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 400
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

// summary is empty, or one line that starts with a colon.
func (t *tail) summary() string {
	words := strings.FieldsFunc(strings.ToValidUTF8(string(t.text), ""), func(r rune) bool { return r <= ' ' })
	if len(words) == 0 {
		return ""
	}
	return ": " + strings.Join(words, " ")
}

// UseProgram makes this process log in with a program that takes a host and a command line, whatever the environment says.
func UseProgram(path string) { program = quote(path) }

var program string

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
