package rma

import "unsafe"

// addressOf is for memory that does not move: the program's own, or mapped.
func addressOf(mem []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(mem))) }
