package comm_test

import (
	"runtime"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/check"
)

// Containers commonly refuse these calls.
func TestLongMessagesNeedNoCrossMemoryCalls(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		filter := []unix.SockFilter{
			{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
			{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_PROCESS_VM_READV, Jt: 2},
			{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_PROCESS_VM_WRITEV, Jt: 1},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		}
		runtime.LockOSThread()
		check.OK(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
			uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
		if runtime.UnlockOSThread(); errno != 0 {
			t.Skipf("no seccomp here: %v", errno)
		}
		buf := pattern(world.Rank(), 4<<20)
		check.Must(comm.Sendrecv(world, buf, 1-world.Rank(), 0, buf, 1-world.Rank(), 0))
		check.Equal(t, buf, pattern(1-world.Rank(), 4<<20))

		// The stream stalls, and the pull is refused.
		if world.Rank() == 0 {
			r := comm.Isend(world, buf, 1, 0)
			time.Sleep(20 * time.Millisecond)
			check.Must(r.Wait())
		} else {
			check.Must(comm.Recv(world, buf, 0, 0))
		}
		check.Equal(t, buf, pattern(1, 4<<20))
	})
}
