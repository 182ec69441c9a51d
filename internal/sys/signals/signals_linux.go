// Package signals keeps the library's Go code out of the way of the signals of a C program.
//
// There the runtime has no handlers, and its own threads block every signal. The program's handlers run on the
// program's threads, on whichever stack is in use, which during a call is a goroutine's. In a Go program none of this applies.
package signals

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// ReserveStack grows the calling goroutine's stack to 2 MiB, so that a handler has room there. It touches none of the memory.
// The runtime must have been told not to shrink stacks.
func ReserveStack()

// programs is the mask of a C program, or nil.
var programs atomic.Pointer[unix.Sigset_t]

// NoteProgramMask is called on one of a C program's threads.
func NoteProgramMask() {
	var mask unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, nil, &mask) // fails only for a bad operation, here and below
	programs.Store(&mask)
}

// WithProgramMask runs a function that starts a process. That inherits the thread's mask, and must not find every signal blocked.
func WithProgramMask(start func()) {
	if mask := programs.Load(); mask != nil {
		ReserveStack()
		defer setMask(unix.SIG_SETMASK, mask)()
	}
	start()
}

// MuteSIGPIPE comes before writes to a socket whose other end may have closed. Until unmute, those then only fail.
func MuteSIGPIPE() (unmute func()) {
	if programs.Load() == nil {
		return func() {}
	}
	var pipe, before unix.Sigset_t
	pipe.Val[0] = 1 << (unix.SIGPIPE - 1)
	restore := setMask(unix.SIG_BLOCK, &pipe)
	sigpending(&before)
	return func() {
		if before.Val[0]&pipe.Val[0] == 0 { // or it is the program's own
			discard(&pipe)
		}
		restore()
	}
}

func setMask(how int, mask *unix.Sigset_t) (restore func()) {
	runtime.LockOSThread()
	var before unix.Sigset_t
	_ = unix.PthreadSigmask(how, mask, &before)
	return func() {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
		runtime.UnlockOSThread()
	}
}
