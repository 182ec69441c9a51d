package ring

import (
	"sync/atomic"
	"unsafe"
)

func word(mem []byte, offset uint64) *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Pointer(&mem[offset]))
}

func aligned(mem []byte) bool { return uintptr(unsafe.Pointer(&mem[0]))%stampSize == 0 }
