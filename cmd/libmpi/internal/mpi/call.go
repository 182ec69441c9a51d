// Package mpi is the MPI standard's C interface over the engine, in pure Go.
//
// The generated file calls.go reads each function's arguments, calls the function here that has its name in
// camel case, and stores what that returns. A bad argument or a failure is raised: it unwinds to Call, which
// gives it to the right error handler. So a function here reads as the call that succeeds.
package mpi

import (
	"cmp"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/link"
)

// A C is what the library needs of its C half.
type C interface {
	// Invoke calls one of the program's functions.
	Invoke(function uintptr, arguments [7]int) int
	// Operate is Invoke for a reduction's function, and InOperator reports whether the calling thread is inside one.
	Operate(function uintptr, arguments [4]int)
	InOperator() bool
	// Flush writes what the program's streams hold.
	Flush()
	// CloseAtFork keeps the children that the program forks from holding the library's connections open.
	CloseAtFork()
	// Combine is a coll.Combiner for long double.
	Combine(op LongOp, dst, lower, upper []byte)
}

// Native is set before the first call.
var Native C

type call struct {
	name       string
	run        func(arguments) // nil if the function is unsupported
	anytime    bool
	sendsFirst bool // noted receives can be posted while its message travels
	onFiles    bool // without a subject, it raises on MPI_FILE_NULL
	subject    int8 // the argument whose error handler applies, from 1
	indirect   bool // that argument points to the handle
}

// Call runs a function of the ABI, and returns its error code. If the program's error handler is to be called, it says so in in.Raised.
func Call(in *front.Call) (code int) {
	if in.Number < 0 {
		serveFront(in)
		return MPI_SUCCESS
	}
	c, a, finished := &calls[in.Number], arguments{in.Arguments, in.Fortran}, false
	defer func() {
		if !finished {
			code = asProblem(recover()).report(c, a, &in.Raised)
		}
	}()
	if c.run == nil {
		raise(MPI_ERR_UNSUPPORTED_OPERATION, "shmpi does not have this call")
	}
	if !c.anytime && shared.Phase.Load() != front.Running {
		raiseNotRunning()
	}
	if !c.sendsFirst && anyNoted() {
		postNoted()
	}
	c.run(a)
	finished = true
	return MPI_SUCCESS
}

func serveFront(in *front.Call) {
	switch in.Number {
	case front.Notify:
		at[link.Shared](in.Arguments[0]).Notify()
	case front.Post:
		postNoted()
	}
}

// subjectOf is the object that a call is about, if it names a valid one, and else MPI_COMM_SELF or MPI_FILE_NULL.
func (c *call) subjectOf(a arguments) *object {
	var h handle = MPI_COMM_NULL
	if c.subject > 0 {
		h = a.handle(int(c.subject - 1))
	}
	if c.indirect && h != 0 {
		h = a.handles(int(c.subject-1), "").handle()
	}
	if c.onFiles {
		return &cmp.Or(files.find(h), nullFile).object
	}
	if w := windows.find(h); w != nil {
		return &w.object
	}
	return &cmp.Or(communicators.find(h), self).object
}
