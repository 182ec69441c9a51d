// Libmpi is the Go half of libmpi_abi.so, which the Makefile builds as a C archive. It is the module's
// only cgo, and no more than the door: package mpi does the work.
package main

//go:generate go run ./gen -module ../..

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/mpi"
)

//export shmpi_call
func shmpi_call(number, fortran C.int, arguments *C.intptr_t) C.int {
	return C.int(mpi.Call(int(number), fortran != 0, (*mpi.Words)(unsafe.Pointer(arguments))))
}

// host is what only C can do.
type host struct{}

func (host) Invoke(function uintptr, a [7]int) int {
	type w = C.intptr_t
	return int(C.host_invoke(w(function), w(a[0]), w(a[1]), w(a[2]), w(a[3]), w(a[4]), w(a[5]), w(a[6])))
}

func (host) Flush() { C.host_flush() }

func (host) Combine(op mpi.LongOp, dst, lower, upper []byte) {
	start := func(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
	C.host_combine(C.int(op), start(dst), start(lower), start(upper), C.size_t(len(dst)))
}

func init() { mpi.Host = host{} }

func main() {}
