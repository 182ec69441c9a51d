// Libmpi is the Go half of libmpi_abi.so, which the Makefile builds as a C archive. It is the module's
// only cgo, and just passes calls on: the front in c/ comes before it, and package mpi does the work.
package main

//go:generate go run ./gen -module ../..

// #include "native.h"
import "C"

import (
	"unsafe"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/door"
	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/cmd/libmpi/internal/mpi"
	"github.com/shmpi/shmpi/internal/sys/nofork"
)

// A call from C waits until every package has been initialized.
//
//export go_await_start
func go_await_start() {}

//export go_serve
func go_serve(d, state unsafe.Pointer, threads C.int) {
	mpi.Attach((*front.State)(state), int(threads))
	door.Serve((*front.Door)(d), mpi.Call)
}

// A call from one of the program's callbacks finds the door in use.
//
//export go_call
func go_call(in unsafe.Pointer) C.int { return C.int(mpi.Call((*front.Call)(in))) }

// native is what only C can do.
type native struct{}

type word = C.intptr_t

func (native) Invoke(function uintptr, a [7]int) int {
	return int(C.native_invoke(word(function), word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(a[4]), word(a[5]), word(a[6])))
}

func (native) Operate(function uintptr, a [4]int) {
	C.native_operate(word(function), word(a[0]), word(a[1]), word(a[2]), word(a[3]))
}

func (native) InOperator() bool { return C.native_in_operator() != 0 }

func (native) Flush() { C.native_flush() }

func (native) Combine(op mpi.LongOp, dst, lower, upper []byte) {
	start := func(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
	C.native_combine(C.int(op), start(dst), start(lower), start(upper), C.size_t(len(dst)))
}

func (native) CloseAtFork() { C.native_close_at_fork(nofork.Signal) }

func init() { mpi.Native = native{} }

func main() {}
