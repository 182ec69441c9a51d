package check

import (
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Refuse makes these system calls fail for good, in this process and its children. It skips the test where it cannot.
func Refuse(t testing.TB, errno unix.Errno, calls ...uint32) {
	t.Helper()
	tests := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for i, call := range calls {
		tests = append(tests, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: call, Jt: uint8(len(calls) - i)})
	}
	install(t, errno, tests)
}

// RefuseSharedMappings is Refuse for the mmap of shared memory alone, so that the runtime's own heap can still grow.
// It also refuses the reading of other processes, by which a long message could do without.
func RefuseSharedMappings(t testing.TB) {
	t.Helper()
	Refuse(t, unix.EPERM, unix.SYS_PROCESS_VM_READV)
	const flags = 16 + 3*8 // in struct seccomp_data
	install(t, unix.ENOMEM, []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_MMAP, Jf: 2},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: flags},
		{Code: unix.BPF_JMP | unix.BPF_JSET, K: unix.MAP_SHARED, Jt: 1},
	})
}

// install follows the tests with an instruction that allows the call, and one that refuses it.
func install(t testing.TB, errno unix.Errno, tests []unix.SockFilter) {
	t.Helper()
	tests = append(tests,
		unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	OK(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(tests)), Filter: &tests[0]}))); errno != 0 {
		t.Skipf("no seccomp here: %v", errno)
	}
}
