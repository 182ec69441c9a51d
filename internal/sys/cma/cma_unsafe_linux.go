// Package cma reaches the memory of another process, by Linux's cross-memory attach.
//
// The owner of the buffer grants a [Lease], and sends its [Handle] to the reader. The reader trusts what it has copied only
// if the lease held before and after. So the owner may take its buffer back at any time, and a process id
// that has been reused, or that means another process in the reader's namespace, does no harm.
package cma

import (
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/simd"
)

// A Lease lets other processes read one buffer at a time. It must be on the heap, where it cannot move.
type Lease struct {
	key atomic.Uint64 // 0 while nothing is granted; only the owner stores
}

// A Handle leads to a buffer while its lease holds. It has no pointers, and the zero Handle leads nowhere.
type Handle struct {
	pid           int
	buffer, lease uintptr
	key           uint64
}

// Launcher is set, before the first Grant, to the process that started this host's ranks, if there is one.
var Launcher int

// admitReaders returns this process's id. Where Yama lets only ancestors read a process, which is Ubuntu's
// default, it also admits the launcher's other descendants. The call fails where there is no Yama.
var admitReaders = sync.OnceValue(func() int {
	if Launcher > 1 {
		_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(Launcher), 0, 0, 0)
	}
	return os.Getpid()
})

// Grant lets buf be read until End. The buffer must not lie on a goroutine's stack, which can move.
func (l *Lease) Grant(buf []byte) Handle {
	key := rand.Uint64() | 1
	simd.StoreRelease(&l.key, key)
	return Handle{admitReaders(), uintptr(unsafe.Pointer(unsafe.SliceData(buf))), uintptr(unsafe.Pointer(l)), key}
}

// End takes the buffer back. Pairs with the last load in Handle.Read, which therefore notices any later change to it.
func (l *Lease) End() {
	l.key.Store(0)
	simd.Fence()
}

// Read fills dst from an offset in the buffer. It reports false, and may leave
// anything in dst, if the kernel refuses, the owner is gone or the lease has ended.
// The scheduler does not learn of the call, so dst should be short.
func (h Handle) Read(dst []byte, offset int) bool {
	if !h.holds() || !h.copy(dst, h.buffer+uintptr(offset)) {
		return false
	}
	simd.Fence()
	return h.holds()
}

func (h Handle) holds() bool {
	var key uint64
	return h.key != 0 && h.copy(unsafe.Slice((*byte)(unsafe.Pointer(&key)), unsafe.Sizeof(key)), h.lease) && key == h.key
}

func (h Handle) copy(dst []byte, from uintptr) bool {
	local, remote := unix.Iovec{Base: unsafe.SliceData(dst)}, unix.RemoteIovec{Base: from, Len: len(dst)}
	local.SetLen(len(dst))
	n, _, errno := unix.RawSyscall6(unix.SYS_PROCESS_VM_READV, uintptr(h.pid),
		uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
	return errno == 0 && int(n) == len(dst)
}
