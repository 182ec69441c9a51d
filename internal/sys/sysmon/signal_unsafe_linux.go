//go:build amd64 || arm64

package sysmon

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An order tells the handler what to do. Only the handler stores to outcome once the signal is sent.
type order struct {
	tid     int64
	pc      uint64  // it acts only there, where the thread holds no lock and its registers are Go's
	next    uintptr // the handler for every other thread
	outcome atomic.Uint64
}

const (
	pending = iota
	missed
	obeyed
)

//nolint:unused // only the assembly names these
const (
	sysGettid     = unix.SYS_GETTID
	sysPrctl      = unix.SYS_PRCTL
	setTimerSlack = unix.PR_SET_TIMERSLACK
	slackNanos    = int64(Slack)
)

var current order

// action is the kernel's struct sigaction, on both architectures.
type action struct {
	handler         uintptr
	flags           uint64
	restorer, block uint64
}

const sigIgnore, saSiginfo, saOnstack = 1, 0x4, 0x8000000

// SIGURG is the one signal that the runtime never blocks, and that does no harm if it comes late.
func swapAction(to, from *action) bool {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGURG), uintptr(unsafe.Pointer(to)), uintptr(unsafe.Pointer(from)), 8, 0, 0)
	return errno == 0
}

// interrupt has a thread run the handler, and reports whether that found it at pc.
func interrupt(tid int, pc uint64) bool {
	var usual action
	if !swapAction(nil, &usual) || usual.handler <= sigIgnore {
		return false
	}
	current.tid, current.pc, current.next = int64(tid), pc, usual.handler
	current.outcome.Store(pending)
	if !swapAction(&action{handlerAddress(), usual.flags | saSiginfo | saOnstack, usual.restorer, ^uint64(0)}, nil) {
		return false
	}
	defer swapAction(&usual, nil)
	if unix.Tgkill(unix.Getpid(), tid, unix.SIGURG) != nil {
		return false
	}
	const patience = 100 * time.Millisecond
	for start := time.Now(); current.outcome.Load() == pending && time.Since(start) < patience; {
		nap()
	}
	return current.outcome.Load() == obeyed
}

func handlerAddress() uintptr

// handler is called by the kernel.
func handler() //nolint:unused // only the assembly names it

// isolate runs in the handler, on the monitor thread. That thread starts others, which would inherit its slack and
// pass it on to child processes; but for a locked thread, the runtime leaves this to a clean template thread.
//
//go:nosplit
//go:norace
func isolate() { runtime.LockOSThread() } //nolint:unused // only the assembly calls it
