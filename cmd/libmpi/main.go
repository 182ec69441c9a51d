// Libmpi is the Go half of libmpi_abi.so, which the Makefile builds as a C archive. It is the module's
// only cgo, and no more than the door: package mpi does the work.
package main

//go:generate go run ./gen -module ../..

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/mpi"
	"github.com/shmpi/shmpi/internal/sys/nofork"
)

//export shmpi_call
func shmpi_call(number, fortran C.int, arguments *C.intptr_t) C.int {
	return C.int(mpi.Call(int(number), fortran != 0, (*mpi.Words)(unsafe.Pointer(arguments))))
}

// host is what only C can do.
type host struct{}

type word = C.intptr_t

func (host) Invoke(function uintptr, a [7]int) int {
	return int(C.host_invoke(word(function), word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(a[4]), word(a[5]), word(a[6])))
}

func (host) Operate(function uintptr, a [4]int) {
	C.host_operate(word(function), word(a[0]), word(a[1]), word(a[2]), word(a[3]))
}

func (host) InOperator() bool { return C.host_in_operator() != 0 }

func (host) Flush() { C.host_flush() }

func (host) Combine(op mpi.LongOp, dst, lower, upper []byte) {
	start := func(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
	C.host_combine(C.int(op), start(dst), start(lower), start(upper), C.size_t(len(dst)))
}

func (host) CloseAtFork() { C.host_close_at_fork(nofork.Signal) }

func init() { mpi.Host = host{} }

func main() {}
