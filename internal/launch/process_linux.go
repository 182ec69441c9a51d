package launch

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/join"
)

// A process is the child that was started for a rank. It leads a process group, so that
// a terminal's signals reach only the launcher, and the launcher's reach behind wrappers.
type process struct {
	pid   int
	pidfd *os.File
	// tripwire is a pipe whose ends the launcher alone holds. When either closes, also because
	// the launcher was killed, the other makes the kernel kill the process group.
	tripwire [2]int
}

// startProcess starts a child that inherits the calling thread's affinity, and dies with that thread.
func startProcess(program *Program, env []string, stdin, stdout, stderr int) (*process, error) {
	p := new(process)
	if err := unix.Pipe2(p.tripwire[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	// Only its controlling terminal answers this. A child that gives that up may read it from the background.
	_, notTerminal := unix.IoctlGetUint32(stdin, unix.TIOCGSID)
	var err error
	p.pid, err = syscall.ForkExec(program.Path, program.Args, &syscall.ProcAttr{
		Dir:   program.Dir,
		Env:   env,
		Files: []uintptr{uintptr(stdin), uintptr(stdout), uintptr(stderr)},
		Sys:   &syscall.SysProcAttr{Setpgid: true, Noctty: notTerminal == nil, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		closeAll(p.tripwire[:]...)
		return nil, err
	}
	// The child is not yet reaped, so the number is still its own. CLONE_PIDFD would do too, but emulators refuse it.
	pidfd, err := unix.PidfdOpen(p.pid, 0)
	err = errors.Join(os.NewSyscallError("pidfd_open", err), join.KillOnHangup(p.tripwire[0], -p.pid), join.KillOnHangup(p.tripwire[1], -p.pid))
	if err == nil {
		err = os.NewSyscallError("pidfd", unix.SetNonblock(pidfd, true))
	}
	if err != nil {
		p.signal(syscall.SIGKILL)
		_, _ = syscall.Wait4(p.pid, nil, 0, nil)
		closeAll(pidfd, p.tripwire[0], p.tripwire[1])
		return nil, err
	}
	p.pidfd = os.NewFile(uintptr(pidfd), "pidfd")
	return p, nil
}

// wait reaps the child, without tying up a thread, and returns nil if it succeeded.
func (p *process) wait() *Failure {
	defer func() { _ = p.pidfd.Close() }()
	var status syscall.WaitStatus
	var waitErr error
	raw, err := p.pidfd.SyscallConn()
	if err == nil {
		err = raw.Read(func(uintptr) (done bool) {
			var pid int
			pid, waitErr = syscall.Wait4(p.pid, &status, syscall.WNOHANG, nil)
			return pid != 0
		})
	}
	switch err := errors.Join(err, waitErr); {
	case err != nil:
		return &Failure{CodeFailure, fmt.Sprintf("cannot wait for it: %v", err)}
	case status.Signaled():
		return signalFailure(status.Signal())
	case status.ExitStatus() != 0:
		return &Failure{status.ExitStatus(), fmt.Sprintf("exited with code %d", status.ExitStatus())}
	}
	return nil
}

func signalFailure(sig syscall.Signal) *Failure {
	name := unix.SignalName(sig)
	if name == "" {
		name = sig.String()
	}
	return &Failure{128 + int(sig), "killed by " + name}
}

// cpuTime is 0 once the process has been reaped.
func (p *process) cpuTime() time.Duration {
	const schedulerClock = 2 // see clock_getcpuclockid(3), and make_process_cpuclock in the kernel
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^p.pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano())
}

// signal reaches the whole group. Once all its members have ended, the number may be someone else's.
func (p *process) signal(sig syscall.Signal) {
	_ = syscall.Kill(-p.pid, sig) // fails if they have just ended
}

// kill is safe at any time, because the tripwire knows the group itself and not its number.
func (p *process) kill() {
	if p.tripwire[0] >= 0 {
		// A write trips it too, and at once even if another job's fork holds copies of both ends.
		_, _ = unix.Write(p.tripwire[1], []byte{0})
		closeAll(p.tripwire[:]...)
		p.tripwire = [2]int{-1, -1}
	}
}

// closeAll is for descriptors with nothing to flush, where close has no failure worth knowing.
func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd)
	}
}
