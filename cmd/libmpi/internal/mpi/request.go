package mpi

import (
	"cmp"
	"errors"
	"sync"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/process"
)

// A request is done when all of its requests in the engine are. It is then settled, which takes their outcomes,
// and at last completed, which tells the program.
type request struct {
	handle handle // 0 until one is reserved
	comm   *communicator
	main   engine.Request   // gives the status
	sends  []engine.Request // that must be done too

	// finish is what a collective has left to do in this layer, if anything.
	finish  func(failure *fault.Failure) *fault.Failure
	restart func() engine.Request // nil unless it is persistent
	general *generalized
	extras  *extras

	collective bool
	active     bool
	canceling  bool // by MPI_Cancel
	settled    bool
	outcome    outcome
	problem    *problem
}

// extras are what few requests have. Any of them may be nil.
type extras struct {
	conclude    func() // sets the outcome and the problem, if those are not the engine's
	release     func() // when a persistent request is freed
	partitioned partitionedEnd
	sections    *sections
}

// sent stands for every send that was done when it was started, so that those need no request of their own.
var sent = &request{handle: front.SentRequest, comm: self, active: true, settled: true, outcome: emptyOutcome}

func init() { requests.define(sent.handle, sent) }

// spare has requests for reuse, each with its handle reserved, so that a stream of short messages costs no memory and no new handles.
var spare struct {
	sync.Mutex
	requests []*request
}

const mostSpare = 4096

func newRequest() *request {
	spare.Lock()
	defer spare.Unlock()
	return spareRequest()
}

// spareRequest is newRequest for a caller who holds the lock.
func spareRequest() (r *request) {
	if n := len(spare.requests); n > 0 {
		r, spare.requests = spare.requests[n-1], spare.requests[:n-1]
		return r
	}
	r = new(request)
	r.handle = requests.reserve(r)
	return r
}

// retire frees requests that have been completed, and their handles.
func retire(completed ...*request) {
	spare.Lock()
	for _, r := range completed {
		if h := r.handle; len(spare.requests) < mostSpare {
			requests.withdraw(h)
			*r = request{handle: h.nextGeneration()}
			spare.requests = append(spare.requests, r)
		} else {
			requests.remove(h)
		}
	}
	spare.Unlock()
}

// issue returns the handle of a request that has been started.
func (r *request) issue() handle {
	if r.active = true; r.handle == 0 {
		r.handle = requests.reserve(r)
	}
	requests.publish(r.handle)
	return r.handle
}

// pending returns the handle of a new request that is nothing but one of the engine's.
func (c *communicator) pending(main engine.Request) handle {
	r := newRequest()
	r.comm, r.main = c, main
	return r.issue()
}

// persistent returns the handle of a request that has its restart. It works even after c has been freed.
func (c *communicator) persistent(r *request) handle {
	r.comm = c
	c.holders.Add(1)
	return requests.add(r)
}

// requestOf returns nil for MPI_REQUEST_NULL.
func requestOf(h handle) *request {
	if h == MPI_REQUEST_NULL {
		return nil
	}
	return requests.get(h)
}

// isOver reports whether a handle leaves nothing to wait for, and nothing to free.
func isOver(h handle) bool { return h == MPI_REQUEST_NULL || h == front.SentRequest }

func (r *request) isActive() bool { return r != nil && r.active }

func (r *request) isPartitioned() bool { return r.extras != nil && r.extras.partitioned != nil }

// isPlain reports whether r is nothing but one of the engine's requests, whose outcome is still to be taken.
func (r *request) isPlain() bool {
	return !r.settled && r.sends == nil && r.finish == nil && r.extras == nil && r.restart == nil && r.general == nil
}

// state returns, if r is pending, one of the engine's requests that it waits for.
func (r *request) state() (engine.Request, engine.State) {
	worst, others := engine.Done, r.sends
	if r.isPartitioned() {
		if r.main.Pending() {
			return r.main, engine.Pending
		}
		others = r.extras.partitioned.Messages()
	}
	for _, h := range others {
		if state := h.State(); state == engine.Pending {
			return h, state
		} else if state == engine.Unanswered {
			worst = state
		}
	}
	if state := r.main.State(); state != engine.Done {
		worst = state
	}
	if worst == engine.Unanswered && r.canceling {
		worst = engine.Done
	}
	return r.main, worst
}

// done reports whether settle would return at once.
func (r *request) done() bool {
	_, state := r.state()
	return state != engine.Pending
}

// settle waits if it must.
func (r *request) settle() {
	if r.settled {
		return
	}
	received, err := comm.Request(r.main).Wait()
	failed, _ := err.(*comm.OpError) //nolint:errorlint // it is never wrapped
	failure := (*fault.Failure)(failed)
	if len(r.sends) > 0 {
		failure = cmp.Or(failure, process.Engine.WaitAll(r.sends))
	}
	if r.finish != nil {
		failure = r.finish(failure)
	}
	r.settled, r.problem = true, nil
	r.outcome.Status, r.outcome.cancelled = engine.Status(received), false
	switch {
	case failure != nil && (errors.Is(failure.Err, engine.ErrCanceledByCaller) || r.canceling && errors.Is(failure.Err, fault.PeerGone)):
		r.outcome, r.outcome.cancelled = emptyOutcome, true
	case failure != nil:
		r.problem = problemOf((*comm.OpError)(failure))
		r.problem.on = &r.comm.object
	case r.extras != nil && r.extras.conclude != nil:
		r.extras.conclude()
	}
	if r.extras != nil {
		r.extras.sections.store(everywhere)
	}
}

// report settles a request, which may be null or inactive, and fills its status.
func (r *request) report(to statuses) *problem {
	if !r.isActive() {
		to.set(emptyOutcome)
		to.setError(MPI_SUCCESS)
		return nil
	}
	if r.settle(); r.general != nil {
		return r.general.query(to)
	}
	to.set(r.outcome)
	return r.problem
}

// complete reports on the request at an index of the program's array, and then frees it, unless it is persistent.
func complete(handles array, i int, to statuses) *problem {
	r := requestOf(handle(handles.at(i)))
	p := r.report(to)
	switch {
	case !r.isActive():
		return nil
	case r.restart != nil:
		r.active = false
		return p
	}
	handles.put(i, MPI_REQUEST_NULL)
	if r.general != nil {
		requests.remove(r.handle)
		return cmp.Or(r.general.release(), p)
	}
	if r != sent {
		retire(r)
	}
	return p
}

func Start(variable array) { Startall(1, variable) }

func Startall(n int, handles array) {
	for i := range checkRequests(n, handles) {
		r := requests.get(handle(handles.at(i)))
		if r.restart == nil || r.active {
			raise(MPI_ERR_REQUEST, "the request is not persistent, or has been started already")
		}
		if r.extras != nil {
			r.extras.sections.load(everywhere)
		}
		r.main = r.restart()
		r.active, r.settled, r.canceling = true, false, false
	}
}

func Cancel(variable array) {
	switch r := requests.get(variable.handle()); {
	case r.collective || r.isPartitioned():
		panic(&problem{code: MPI_ERR_REQUEST, text: "a collective or a partitioned message cannot be cancelled", on: &r.comm.object})
	case r.general != nil:
		r.general.cancel(r.done())
	case r != sent:
		r.canceling = true
		r.main.CancelSend()
	}
}

func RequestFree(variable array) {
	h := variable.handle()
	r := requests.get(h)
	if (r.collective || r.isPartitioned()) && r.active && !r.settled { // MPI_Request_get_status may have seen it end
		panic(&problem{code: MPI_ERR_REQUEST, text: "a collective or a partitioned message must be waited for", on: &r.comm.object})
	}
	if variable.set(MPI_REQUEST_NULL); r.general != nil {
		r.general.letGo(r)
	} else if r != sent {
		if requests.remove(h); r.active {
			orphans.add(r)
		}
		if r.extras != nil && r.extras.release != nil {
			r.extras.release()
		}
		if r.restart != nil {
			_ = r.comm.free() // it fails only once the engine has stopped
		}
	}
}
