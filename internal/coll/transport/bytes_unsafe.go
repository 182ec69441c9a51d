package transport

import (
	"unsafe"

	"github.com/shmpi/shmpi/internal/segment"
)

func bytesOf(r *reason) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(r)), unsafe.Sizeof(*r)) }

// These fail to compile unless the layouts are as their comments say.
var (
	_ [LineSize]byte     = [unsafe.Sizeof(slot{})]byte{}
	_ [preambleSize]byte = [unsafe.Sizeof(preamble{})]byte{}

	_ [segment.SlotTableSize]byte = [unsafe.Sizeof(slotTable{})]byte{}
)
