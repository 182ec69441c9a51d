// Package nofork marks the descriptors that the child of a fork must not keep. Their closing is how others learn that
// this process has ended, and a daemon that a C program forks would hold them open for as long as it lives.
//
// Linux has no flag for that. So the mark is a signal for asynchronous I/O on a descriptor that has none,
// and the C library closes those that bear it, in a handler of pthread_atfork. A Go program forks only to exec.
package nofork

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// Signal is the mark. No signal is ever sent.
const Signal = 61

// Mark marks a descriptor that is close-on-exec.
func Mark(conn syscall.Conn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETSIG, Signal) }) // both fail only once it is closed
	}
}
