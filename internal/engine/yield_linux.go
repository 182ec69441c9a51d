package engine

import "golang.org/x/sys/unix"

// yieldCPU lets another process run on this CPU. The thread stays runnable, so the Go scheduler need not know.
func yieldCPU() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// contextSwitches counts the times that the calling thread has lost its CPU while it was runnable, as in a yield.
func contextSwitches() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &usage) // fails only for bad arguments
	return usage.Nivcsw
}
