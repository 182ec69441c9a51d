package engine

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/match"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A role is whose a request is, and what for. It is the state (state.go) that says how far it has got.
type role uint8

const (
	// A caller holds these, and takes their outcomes.
	sending role = iota
	receiving
	probing
	collective
	locking
	external // stands for something outside the engine

	unexpected // a message that no receive has taken yet

	// The engine frees these as soon as they are done.
	controlSend    // a frame that no caller waits for, or what is left of a send
	controlReceive // drops a message, or what is left of one
	teamSend       // a message of a collective (teamwire.go)
	teamReceive
)

// isInternal reports whether nobody takes the outcome of a request in this role.
func (r role) isInternal() bool { return r >= controlSend }

func (r role) sends() bool { return r == sending || r == controlSend || r == teamSend }

// A request is any work that outlasts a moment. Requests are reused, and generation tells the uses apart.
type request struct {
	task
	engine     *Engine // never changes, so a handle can find the lock
	generation uint64
	entry      match.Entry[*request] // has its Owner while the request is in requestPool.listed
	prev, next *request              // in a queue; next also links the free ones
	waiters    []*waiter
	call       *coll.Call  // kept for reuse
	lease      cma.Lease   // lets the receiver pull from the buffer of a rendezvous send
	pull       pull        // set for each RTS that arrives, and each CTS
	into       Destination // of a receive, until it is done
	mutexQueue *mutexQueue // while it is in one
}

// A task is the part of a request that each use starts afresh.
type task struct {
	role           role
	state          state
	appends        bool // the message goes after the contents of buf, which grows
	reserves       bool // a probe keeps its message from all receives but its own
	needsNoReceive bool // a send is short enough to be done before its receive is posted
	leased         bool // request.lease is in use

	op        string // the call's name; empty for the engine's own requests
	comm      *Comm
	peer      *Peer // nil while the source is open
	rank, tag int   // as called, and then as matched
	elem      *elem.Type

	frame        link.Frame // the envelope of a send or an unexpected message
	buf          []byte
	gapped       datatype.Buffer  // in place of buf
	start, kept  int              // the part of the buffer that takes the message
	length       int              // of what travels
	moved        int              // of that, so far
	header       rendezvousHeader // that this end sends; of an unexpected message, the one that came
	senderBuffer segment.Ref      // for a receive, if that is shared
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

func (r *request) handle() Request { return Request{r, r.generation} }

// active reports whether the outcome has yet to be taken.
func (h Request) active() bool { return h.r != nil && h.r.generation == h.generation }

// pending reports whether there is still something to wait for.
func (h Request) pending() bool { return h.active() && h.r.state != done }

// take returns the outcome of a request that is done, and frees it.
func (r *request) take() (Status, *fault.Failure) {
	status := emptyStatus
	if r.role == receiving || r.role == probing {
		status = Status{r.rank, r.tag, r.length}
		if r.role == receiving {
			status.Count = r.kept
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
