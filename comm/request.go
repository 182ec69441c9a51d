package comm

import (
	"context"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
)

// A Request is a call that has been started. Its buffers belong to the library until its result is taken,
// and its errors, bad arguments included, surface then. It is a small value that costs no allocation.
//
// The zero Request, and one whose result was already taken, is inactive: waiting for it
// gives at once the empty status, with [AnySource], [AnyTag] and a count of 0.
type Request engine.Request

// Isend starts a [Send].
func Isend[T any](c *Comm, buf []T, dest, tag int) Request {
	return Request(c.inner().Isend(&engine.Transfer{Op: "Isend", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: dest, Tag: tag}))
}

// Issend starts an [Ssend].
func Issend[T any](c *Comm, buf []T, dest, tag int) Request {
	return Request(c.inner().Isend(&engine.Transfer{Op: "Issend", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: dest, Tag: tag, Synchronous: true}))
}

// Irecv starts a [Recv].
func Irecv[T any](c *Comm, buf []T, source, tag int) Request {
	return Request(c.inner().Irecv(&engine.Transfer{Op: "Irecv", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: source, Tag: tag}))
}

// Wait waits for the call and takes its result. Only a receive has a status other than the empty one.
func (r Request) Wait() (Status, error) { return r.wait(context.Background(), "Wait") }

// WaitContext is Wait, but returns ctx's error, and leaves the request active, if ctx ends first.
func (r Request) WaitContext(ctx context.Context) (Status, error) { return r.wait(ctx, "WaitContext") }

func (r Request) wait(ctx context.Context, op string) (Status, error) {
	if observe.On() {
		return r.observedWait(ctx, op)
	}
	status, failure := engine.Request(r).Wait(ctx)
	return Status(status), opError(failure)
}

func (r Request) observedWait(ctx context.Context, op string) (Status, error) {
	span := observe.Begin()
	status, failure := engine.Request(r).Wait(ctx)
	endWait(span, op, Status(status))
	return Status(status), opError(failure)
}

// Test advances all pending work, and takes the call's result if it is done.
func (r Request) Test() (Status, bool, error) {
	span := observe.Begin()
	status, done, failure := engine.Request(r).Test()
	endWait(span, "Test", Status(status))
	return Status(status), done, opError(failure)
}

// Done returns a channel for a select, which is closed once Wait would not block; for an inactive request, at once.
// It takes no result. From this call on, the request advances even while no goroutine is inside a call.
func (r Request) Done() <-chan struct{} { return engine.Request(r).Done() }

// Cancel withdraws a receive that is still unmatched, and reports whether it did.
// The buffer is then untouched, and Wait returns [ErrCanceled].
func (r Request) Cancel() bool {
	defer observe.Begin().End("Cancel")
	return engine.Request(r).Cancel()
}

// WaitAll finishes every request, and returns the first error by index.
func WaitAll(reqs ...Request) error {
	if observe.On() {
		return observedWaitAll(reqs)
	}
	return opError(process.Engine.WaitAll(handles(reqs)))
}

func observedWaitAll(reqs []Request) error {
	defer observe.Begin().End("WaitAll")
	return opError(process.Engine.WaitAll(handles(reqs)))
}

// WaitAllContext is [WaitAll]. If ctx ends first, it returns ctx's error and takes no result: every request stays active.
func WaitAllContext(ctx context.Context, reqs ...Request) error {
	defer observe.Begin().End("WaitAllContext")
	if failure := process.Engine.AwaitAll(ctx, handles(reqs)); failure != nil {
		return opError(failure)
	}
	return opError(process.Engine.WaitAll(handles(reqs)))
}

// WaitAny waits until one of the requests is done, takes its result and returns its index.
// It returns [Undefined] when none is active.
func WaitAny(reqs ...Request) (int, Status, error) {
	span := observe.Begin()
	i, status, failure := process.Engine.WaitAny(handles(reqs))
	endWait(span, "WaitAny", Status(status))
	return i, Status(status), opError(failure)
}
