package launch

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/sys/signals"
)

// A process is the child that was started for a rank. It leads a process group, so that
// a terminal's signals reach only the launcher, and the launcher's reach behind wrappers.
type process struct {
	pid   int
	pidfd *os.File // nil before Linux 5.3
	// tripwire is a pipe whose ends the launcher alone holds. When either closes, also because
	// the launcher was killed, the other makes the kernel kill the process group.
	tripwire [2]int
}

// startProcess starts a child that inherits the calling thread's affinity, and dies with that thread.
// The descriptors are its stdin, stdout and stderr, and any more.
func startProcess(program *Program, env []string, descriptors ...int) (*process, error) {
	p := new(process)
	if err := unix.Pipe2(p.tripwire[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	// Only its controlling terminal answers this. A child that gives that up may read it from the background.
	_, notTerminal := unix.IoctlGetUint32(descriptors[0], unix.TIOCGSID)
	var err error
	attributes := &syscall.ProcAttr{
		Dir: program.Dir,
		Env: env,
		Sys: &syscall.SysProcAttr{Setpgid: true, Noctty: notTerminal == nil, Pdeathsig: syscall.SIGKILL},
	}
	for _, fd := range descriptors {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	arguments := program.arguments()
	signals.WithProgramMask(func() { p.pid, err = syscall.ForkExec(program.Path, arguments, attributes) })
	if err != nil {
		closeAll(p.tripwire[:]...)
		return nil, err
	}
	if err := errors.Join(join.KillOnHangup(p.tripwire[0], -p.pid), join.KillOnHangup(p.tripwire[1], -p.pid)); err != nil {
		p.signal(syscall.SIGKILL)
		_, _ = p.reap(0)
		closeAll(p.tripwire[:]...)
		return nil, err
	}
	// The child is not yet reaped, so the number is still its own. CLONE_PIDFD would do too, but emulators refuse it.
	if pidfd, err := unix.PidfdOpen(p.pid, 0); err == nil {
		_ = unix.SetNonblock(pidfd, true) // fails only for a bad descriptor
		p.pidfd = os.NewFile(uintptr(pidfd), "pidfd")
	}
	return p, nil
}

// wait reaps the child, and returns nil if it succeeded. Only without a pidfd does it tie up a thread.
func (p *process) wait() (_ *Failure, killer syscall.Signal) {
	var status *syscall.WaitStatus
	var err error
	if raw, noPidfd := p.pidfd.SyscallConn(); noPidfd == nil {
		_ = raw.Read(func(uintptr) (done bool) { // if it cannot be polled, the wait below blocks
			status, err = p.reap(syscall.WNOHANG)
			return status != nil || err != nil
		})
		_ = p.pidfd.Close()
	}
	for status == nil && (err == nil || errors.Is(err, syscall.EINTR)) {
		status, err = p.reap(0)
	}
	switch {
	case err != nil:
		return &Failure{CodeFailure, fmt.Sprintf("cannot wait for it: %v", err)}, 0
	case status.Signaled():
		return signalFailure(status.Signal()), status.Signal()
	case status.ExitStatus() != 0:
		return exitFailure(status.ExitStatus()), 0
	}
	return nil, 0
}

// reap returns nil while the child runs.
func (p *process) reap(options int) (*syscall.WaitStatus, error) {
	status := new(syscall.WaitStatus)
	if pid, err := syscall.Wait4(p.pid, status, options, nil); pid <= 0 {
		return nil, err
	}
	return status, nil
}

func exitFailure(code int) *Failure { return &Failure{code, fmt.Sprintf("exited with code %d", code)} }

func signalFailure(sig syscall.Signal) *Failure {
	name := unix.SignalName(sig)
	if name == "" {
		name = sig.String()
	}
	return &Failure{128 + int(sig), "killed by " + name}
}

// cpuTime is 0 once the process has been reaped.
func cpuTime(pid int) time.Duration {
	const schedulerClock = 2 // see clock_getcpuclockid(3), and make_process_cpuclock in the kernel
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano())
}

// signal reaches the whole group. Once all its members have ended, the number may be someone else's.
func (p *process) signal(sig syscall.Signal) {
	_ = syscall.Kill(-p.pid, sig) // fails if they have just ended
}

// kill is safe at any time, because the tripwire knows the group itself and not its number.
func (p *process) kill() {
	if raw, noPidfd := p.pidfd.SyscallConn(); noPidfd == nil { // the child may have left its group
		_ = raw.Control(func(fd uintptr) { _ = unix.PidfdSendSignal(int(fd), unix.SIGKILL, nil, 0) })
	}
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
