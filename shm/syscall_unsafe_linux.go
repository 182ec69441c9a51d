package shm

import (
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// From linux/futex.h, without the private flag: sleeper and waker are different processes.
const (
	futexWait = 0
	futexWake = 1
)

// sleep blocks while word holds old. It may return early, on a signal.
//
// It hands its processor over first. After an ordinary system call, a process with one CPU
// would run no other goroutine until the runtime's monitor noticed, which takes up to 10 ms.
//
//go:nosplit
//go:norace
func sleep(word *atomic.Uint32, old uint32) {
	entersyscallblock()
	_, _, _ = syscall.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(old), 0, 0, 0)
	exitsyscall()
}

// The runtime's source promises to keep these two for such callers.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// wake cannot block or fail, so it does without the scheduler's bookkeeping.
func wake(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, 1)
}

// Place asks that the pages of mem, which starts on a page of a mapping, come from the given NUMA node,
// whichever process touches them first. Pages that exist stay where they are.
func Place(mem []byte, node int) error {
	const maxNodes = 1024 // the kernel's largest MAX_NUMNODES
	if node < 0 || node >= maxNodes {
		return fmt.Errorf("shm: there is no NUMA node %d", node)
	}
	var mask [maxNodes / 64]uint64
	mask[node/64] = 1 << (node % 64)
	// The kernel reads one bit fewer than it is told.
	_, _, errno := unix.Syscall6(unix.SYS_MBIND, uintptr(unsafe.Pointer(unsafe.SliceData(mem))), uintptr(len(mem)),
		unix.MPOL_PREFERRED, uintptr(unsafe.Pointer(&mask)), maxNodes+1, 0)
	if errno != 0 {
		return os.NewSyscallError("mbind", errno)
	}
	return nil
}
