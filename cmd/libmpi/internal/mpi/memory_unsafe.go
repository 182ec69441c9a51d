package mpi

import "unsafe"

// at views the program's memory.
func at[T any](address uintptr) *T { return (*T)(unsafe.Add(nil, address)) }

// addressOf is for memory that the garbage collector cannot move: C's, mapped, or on the heap.
func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }
