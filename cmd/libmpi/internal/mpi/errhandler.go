package mpi

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
)

// An errhandler outlives its handle for as long as an object has it.
type errhandler struct {
	function callback // null in the predefined ones
	family   family

	mu     sync.Mutex
	handle handle
	copies int // of the handle, that the program has yet to free
}

var errorsAreFatal, errorsReturn = &errhandler{handle: MPI_ERRORS_ARE_FATAL}, &errhandler{handle: MPI_ERRORS_RETURN}

func init() {
	for _, h := range []*errhandler{errorsAreFatal, {handle: MPI_ERRORS_ABORT}, errorsReturn} {
		errhandlers.define(h.handle, h)
	}
}

func (h *errhandler) predefined() bool { return h.function.address == 0 }

// lend returns a handle for the program to free.
func (h *errhandler) lend() handle {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.copies++; h.copies == 1 && !h.predefined() {
		h.handle = errhandlers.add(h)
	}
	return h.handle
}

func CreateErrhandler(f family, function callback) handle {
	return (&errhandler{function: function.required(), family: f}).lend()
}

func ErrhandlerFree(variable array) {
	h := errhandlers.get(variable.handle())
	variable.set(MPI_ERRHANDLER_NULL)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.copies--; h.copies == 0 && !h.predefined() {
		errhandlers.remove(h.handle)
	}
}

func (o *object) errhandler() *errhandler {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.handler, errorsAreFatal)
}

func GetErrhandler(of owner) handle { return of.common().errhandler().lend() }

func SetErrhandler(of owner, h *errhandler) {
	o := of.common()
	if !h.predefined() && h.family != o.family {
		raise(MPI_ERR_ERRHANDLER, "the error handler was made for %s", h.family)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.handler = h
}

func CallErrhandler(_ owner, code int) {
	panic(&problem{code: code, text: "the program called the error handler", asked: true})
}

// handleError ends the job, or returns the program's handler, if the object has one.
func (o *object) handleError(code int, text string) front.Handler {
	h := o.errhandler()
	if h.predefined() && h.handle != MPI_ERRORS_RETURN {
		endJob(code, fmt.Sprintf("%s (%s)", text, errorCodes.name(code)))
	}
	return front.Handler{Function: h.function.address, Object: int64(o.handle), Code: int32(code)}
}
