package engine

import "golang.org/x/sys/unix"

// yieldCPU lets another process run on this CPU. The thread stays runnable, so the Go scheduler need not know.
func yieldCPU() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
