package socket

import (
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The socket never blocks, so these calls do without the scheduler's bookkeeping. They return 0, nil when it would.

func receiveNow(fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0, 0, 0)
	if errno == 0 && n == 0 {
		return 0, io.ErrUnexpectedEOF
	}
	return outcome("recv", n, errno)
}

func sendNow(fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0)
	return outcome("send", n, errno)
}

func outcome(call string, n uintptr, errno unix.Errno) (int, error) {
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN:
		return 0, nil
	default:
		return 0, os.NewSyscallError(call, errno)
	}
}
