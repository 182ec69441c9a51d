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
	// Combine is a coll.Combiner for long double and REAL(16).
	Combine(op LongOp, dst, lower, upper []byte)
}

// Native is set before the first call.
var Native C

type call struct {
	name       string
	run        func(arguments)
	anytime    bool
	sendsFirst bool // noted receives can be posted while its message travels
	onFiles    bool // without a subject, it raises on MPI_FILE_NULL
	subject    int8 // the argument whose error handler applies, from 1
	indirect   bool // that argument points to the handle
	handler    int8 // the argument that is itself the error handler, from 1
	request    int8 // the argument that returns a request, from 1
	tool       bool // it is of the tool interface, which has an initialization of its own, and no error handlers
}

// Call runs a function of the ABI, and returns its error code. If the program's error handler is to be called, it says so in in.Raised.
func Call(in *front.Call) (code int) {
	if in.Number < 0 {
		serveFront(in)
		return MPI_SUCCESS
	}
	c, a, finished := &calls[in.Number], arguments{in.Arguments, in.Form}, false
	defer func() {
		if !finished {
			code = asProblem(recover()).report(c, a, &in.Raised)
		}
	}()
	if !c.anytime && (c.tool || !shared.Running.Load()) {
		c.requireInitialized()
	}
	if !c.sendsFirst && anyNoted() {
		postNoted()
	}
	if in.Sections == 0 {
		c.run(a)
	} else {
		c.runOnSections(a, in)
	}
	finished = true
	return MPI_SUCCESS
}

func serveFront(in *front.Call) {
	switch in.Number {
	case front.Notify:
		at[link.Shared](in.Arguments[0]).Notify()
	case front.Post:
		postNoted()
	case front.Leave:
		users.leaveAtExit()
	}
}

func (c *call) requireInitialized() {
	switch {
	case !c.tool:
		raiseNotRunning()
	case toolUsers.Load() == 0:
		raise(MPI_T_ERR_NOT_INITIALIZED, "called without MPI_T_init_thread")
	}
}

// subjectHandle is MPI_COMM_NULL if the call has no subject.
func (c *call) subjectHandle(a arguments) handle {
	if c.subject == 0 {
		return MPI_COMM_NULL
	}
	h := a.handle(int(c.subject - 1))
	if c.indirect && h != 0 {
		return a.handles(int(c.subject-1), "").handle()
	}
	return h
}

// subjectOf is the object that a call is about, if it names a valid one, and else MPI_COMM_SELF or MPI_FILE_NULL.
func (c *call) subjectOf(a arguments) *object {
	h := c.subjectHandle(a)
	if c.handler > 0 { // of an object that the call has failed to make
		if given := errhandlers.find(a.handle(int(c.handler - 1))); given != nil && given.family == sessionFamily {
			return &object{handle: MPI_SESSION_NULL, handler: given}
		} else if given != nil {
			return &object{handle: MPI_COMM_NULL, handler: given}
		}
	}
	if c.onFiles {
		return &cmp.Or(files.find(h), nullFile).object
	}
	if w := windows.find(h); w != nil {
		return &w.object
	}
	if s := sessions.find(h); s != nil {
		return &s.object
	}
	return &cmp.Or(communicators.find(h), self).object
}
