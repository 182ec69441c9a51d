//go:build amd64 || arm64

// Package sysmon keeps the Go runtime's monitor thread from taking a third of a pinned core.
//
// Whenever a process wakes from a sleep or comes back from C, that thread wakes 50 times at 20 µs before it backs
// off. It shares the rank's CPU, so each time costs two context switches. Timer slack makes its sleeps longer, but
// without privilege only a thread itself can change its slack. So we send it one signal, whose handler does.
package sysmon

import (
	"encoding/binary"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Slack is how much longer each of the monitor's sleeps may last. It needs two to take the processor from a goroutine
// that blocks in a system call, so a 1 ms timer behind that goroutine is still less than 1 ms late.
const Slack = 900 * time.Microsecond

// Quiet gives the monitor thread timer slack, which no other thread and no child inherits. It returns the thread's id,
// or 0 where /proc does not show which it is; the process is then only slower. Calls must not overlap.
func Quiet() (tid int) {
	// Starts the runtime's template thread, which the handler relies on and cannot start.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	const tries = 20 // each may find the thread awake
	for range tries {
		tid, pc, err := findAsleep()
		if err != nil {
			return 0
		}
		if tid != 0 && interrupt(tid, pc) {
			return tid
		}
		nap()
	}
	return 0
}

func nap() { _ = unix.Nanosleep(&unix.Timespec{Nsec: 1}, nil) }

// findAsleep returns the monitor thread and the address at which it sleeps, or 0 if it is awake.
func findAsleep() (tid int, pc uint64, err error) {
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		return 0, 0, err
	}
	for _, thread := range threads {
		if tid, _ = strconv.Atoi(thread.Name()); tid == unix.Gettid() {
			continue
		}
		// The number of the system call, its six arguments, the stack pointer and the program counter: see proc(5).
		fields := strings.Fields(string(read("/proc/self/task/"+thread.Name()+"/syscall", 0, 256)))
		if len(fields) != 9 || fields[0] != strconv.Itoa(unix.SYS_NANOSLEEP) {
			continue
		}
		sp, _ := strconv.ParseInt(fields[7], 0, 64)
		if pc, _ = strconv.ParseUint(fields[8], 0, 64); returnsToMonitor(sp) {
			return tid, pc, nil
		}
	}
	return 0, 0, nil
}

// returnsToMonitor reports whether the top of a thread's stack has an address in the monitor's loop.
func returnsToMonitor(sp int64) bool {
	top := read("/proc/self/mem", sp, 16*8)
	for at := 0; at+8 <= len(top); at += 8 {
		if runtime.FuncForPC(uintptr(binary.NativeEndian.Uint64(top[at:]))).Name() == "runtime.sysmon" {
			return true
		}
	}
	return false
}

// read returns nothing if it fails, as when a thread has ended. Package os would start the runtime's poller for it.
func read(path string, offset int64, most int) []byte {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(file) }()
	buf := make([]byte, most)
	n, _ := unix.Pread(file, buf, offset)
	return buf[:max(n, 0)]
}
