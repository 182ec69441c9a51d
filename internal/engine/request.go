package engine

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/match"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A role is what a request is doing. Callers hold the first five kinds; the engine keeps the others to itself.
type role uint8

const (
	sending role = iota
	receiving
	probing
	collective
	external // waits for something outside the engine

	unexpected     // a message that no receive has taken yet
	controlSend    // a frame or a team's message on its way out
	controlReceive // a team's message on its way in, or one to be dropped
)

// A request is any work that outlasts a moment. Requests are reused, and generation tells the uses apart.
type request struct {
	task
	engine     *Engine
	generation uint64
	entry      match.Entry[*request] // has its Owner while the request is in engine.made
	next       *request              // in a fifo, or the free list
	waiters    []*waiter
	call       *coll.Call // kept for reuse
	lease      cma.Lease  // on the buffer of a send that has been offered
	pull       pull       // set for each offer that arrives, and each grant
}

// A task is the part of a request that each use starts afresh.
type task struct {
	role           role
	done           bool
	posted         bool // in comm.receives
	finsPending    int8 // that a direct transfer still has to send or hear
	appends        bool // the message goes after the contents of buf, which grows
	reserves       bool // a probe keeps its message from all receives but its own
	needsNoReceive bool // a send is short enough to be done before its receive is posted
	leased         bool // request.lease is in use

	op        string
	comm      *Comm
	peer      *Peer // nil while the source is open
	rank, tag int   // as called, and then as matched
	elem      *elem.Type

	frame        link.Frame // the next to send, or the one that announced an unmatched message
	buf          []byte
	target       []byte // the part of buf that takes the message
	length       int    // of what travels
	moved        int
	header       rendezvousHeader // of its offer or grant
	senderBuffer segment.Ref      // the sender's buffer, for a receive
	message      *request         // that a probe has reserved
	err          error
}

// Status describes a message. It converts to comm.Status.
type Status struct{ Source, Tag, Count int }

var emptyStatus = Status{sentinel.AnySource, sentinel.AnyTag, 0}

// A Request is a caller's handle on one use of a request. It converts to comm.Request.
type Request struct {
	r          *request
	generation uint64
}

func (h Request) active() bool { return h.r != nil && h.r.generation == h.generation }

// pending reports whether there is still something to wait for.
func (h Request) pending() bool { return h.active() && !h.r.done }

func (r *request) handle() Request { return Request{r, r.generation} }

func (e *Engine) newRequest(role role, op string, c *Comm) *request {
	r := e.requests
	if r == nil {
		r = &request{engine: e}
	}
	if r.entry.Owner == nil {
		r.entry.Owner, e.made = r, append(e.made, r)
	}
	e.requests, r.next = r.next, nil
	r.role, r.op, r.comm = role, op, c
	e.open++
	return r
}

// arguments are those of a pending collective.
func (r *request) arguments() *coll.Call {
	if r.comm.calls.first == r {
		return r.comm.team.Current()
	}
	return r.call
}

func (r *request) recycle() {
	e := r.engine
	r.task = task{}
	e.open--
	r.generation++
	r.next, e.requests = e.requests, r
}

// complete completes r, with an error unless err is nil.
func (r *request) complete(err error) {
	if err != nil {
		r.err = err
	}
	if r.leased {
		r.lease.End()
	}
	r.done = true
	r.engine.moves++
	if r.role > unexpected {
		r.dispose()
	} else if len(r.waiters) > 0 {
		r.wakeWaiters()
	}
}

// dispose recycles one of the engine's own requests.
func (r *request) dispose() {
	if r.role == controlSend && r.comm != nil {
		r.comm.unsent--
	}
	r.engine.buffers.put(r.buf)
	r.recycle()
}

// take returns the outcome of a request that is done, and recycles it.
func (r *request) take() (Status, *fault.Failure) {
	status := emptyStatus
	if r.role == receiving || r.role == probing {
		status = Status{r.rank, r.tag, r.length}
		if r.role == receiving {
			status.Count = len(r.target)
		}
		if r.length > 0 {
			status.Count = r.elem.Count(status.Count)
		}
	}
	var failure *fault.Failure
	if r.err != nil {
		failure = r.failure(r.err)
	}
	r.recycle()
	return status, failure
}

func (r *request) failure(err error) *fault.Failure {
	if r.peer != nil {
		r.peer.blame(err)
	}
	if r.role == collective {
		return r.comm.failure(r.op, r.rank, err)
	}
	peer := r.rank
	if peer == sentinel.AnySource || peer == sentinel.ProcNull {
		peer = sentinel.Undefined
	}
	return r.comm.failure(r.op, peer, fault.At(r.envelope(), r.withNearMiss(err)))
}

// envelope says whom a send, a receive or a probe is with.
func (r *request) envelope() string {
	way, rank, tag := "from", fmt.Sprintf("rank %d", r.rank), fmt.Sprintf("tag %d", r.tag)
	if r.role == sending {
		return fmt.Sprintf("to %s, %s", rank, tag)
	}
	if r.rank == sentinel.AnySource {
		rank = "any rank"
	}
	if r.tag == sentinel.AnyTag {
		tag = "any tag"
	}
	return fmt.Sprintf("%s %s, %s", way, rank, tag)
}

// A fifo is a queue of requests, linked through their next fields.
type fifo struct{ first, last *request }

func (q *fifo) push(r *request) {
	if q.first == nil {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
}

// pop returns nil if q is empty.
func (q *fifo) pop() *request {
	r := q.first
	if r != nil {
		q.first, r.next = r.next, nil
	}
	return r
}

// rewrite puts in each request's place what replace returns for it, which may be nil.
func (q *fifo) rewrite(replace func(*request) *request) {
	old := *q
	*q = fifo{}
	for r := old.pop(); r != nil; r = old.pop() {
		if r = replace(r); r != nil {
			q.push(r)
		}
	}
}
