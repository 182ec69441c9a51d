package sched

import "golang.org/x/sys/unix"

// YieldCPU leaves the thread runnable, so the Go scheduler need not know.
func (*System) YieldCPU() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

func (*System) ContextSwitches() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &usage) // fails only for bad arguments
	return usage.Nivcsw
}
