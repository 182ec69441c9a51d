package signals

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// setSize is that of the kernel's sigset_t.
const setSize = 8

func sigpending(set *unix.Sigset_t) {
	_, _, _ = unix.RawSyscall(unix.SYS_RT_SIGPENDING, uintptr(unsafe.Pointer(set)), setSize, 0)
}

// discard takes a pending signal of the set, if there is one.
func discard(set *unix.Sigset_t) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(set)), 0, uintptr(unsafe.Pointer(new(unix.Timespec))), setSize, 0, 0)
}
