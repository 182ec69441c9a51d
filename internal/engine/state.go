package engine

import (
	"errors"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
)

// A transfer is a message on its way, at one of its two ends. Its request has one state, which says what it waits for and
// which containers hold it. Frames are in capitals; protocol.go has their order on the link.
//
// A send:
//
//	fresh --short--> eagerQueued --first part out--> eagerSending --all out--------------------> done
//	  |                  | the receiver is full
//	  |                  v
//	  +-----long---> rtsQueued --RTS out--> awaitingCTS --CTS in--> streaming --all DATA out---> done
//	                                             +--CTS in, and a buffer is shared--> finQueued
//
// A receive, which starts at the match if its message was unexpected:
//
//	fresh --> posted --EAGER in--> eagerReceiving --all in-------------------------------------> done
//	             +-----RTS in----> ctsQueued --CTS out--> awaitingData --all DATA in-----------> done
//	                                   |                       +--pulled--> pullFINQueued --out-> done
//	                                   +--CTS out, and a buffer is shared--> finQueued
//
// An unexpected message, which is in its communicator's unexpected queue besides, until a receive takes it over:
//
//	fresh --EAGER in--> eagerReceiving --all in--> done
//	  +-----RTS in----> rtsReceived
//
// Either end of a single copy, once it has copied its share:
//
//	finQueued --our FIN out---> finSent -----their FIN in--> done
//	    +-------their FIN in--> finReceived --our FIN out--> done
//
// On a socket, a request whose last frame is out passes through flushing before done. Any state may go to done by abort.
type state uint8

const (
	free  state = iota // in the pool
	fresh              // in use, and in no container yet

	eagerQueued  // none of the message is out
	eagerSending // some is, and no other frame may come between its parts
	rtsQueued
	awaitingCTS
	streaming

	posted
	eagerReceiving
	rtsReceived
	ctsQueued
	awaitingData
	pullFINQueued

	finQueued
	finSent
	finReceived
	flushing // would be lost if this process ended now

	controlQueued // a frame that no caller waits for
	cutQueued     // a DATA CUT, in the place of a stream that was aborted

	probeWaiting
	callQueued      // a collective; the first in its queue is running
	mutexQueued     // the first in its queue is trying
	awaitingOutside // something other than the engine ends it

	done // the outcome has yet to be taken
)

// A container is a place that holds requests.
type container uint16

const (
	inOutbox     container = 1 << iota // Peer.outbox
	inOutStreams                       // Peer.outStreams
	inUnflushed                        // Peer.unflushed
	inArriving                         // Peer.arriving
	inInStreams                        // Peer.inStreams
	inTable                            // Peer.sends or Peer.singleCopies, by the send id
	inPosted                           // Comm.posted
	inProbes                           // Comm.probes
	inCalls                            // Comm.calls
	inMutexQueue                       // request.mutexQueue

	atPeer = inPosted - 1
)

// states says for each state which containers hold a request, and which states besides done may follow.
var states = [...]struct {
	name string
	in   container
	next []state
}{
	free: {"free", 0, []state{fresh}},
	fresh: {"fresh", 0, []state{
		eagerQueued, eagerSending, rtsQueued, posted, eagerReceiving, rtsReceived, ctsQueued, awaitingData,
		controlQueued, cutQueued, probeWaiting, callQueued, mutexQueued, awaitingOutside,
	}},

	eagerQueued:  {"eagerQueued", inOutbox, []state{eagerSending, rtsQueued, flushing}},
	eagerSending: {"eagerSending", inOutbox, []state{flushing}},
	rtsQueued:    {"rtsQueued", inOutbox, []state{awaitingCTS}},
	awaitingCTS:  {"awaitingCTS", inTable, []state{streaming, finQueued}},
	streaming:    {"streaming", inOutStreams, []state{flushing}},

	posted:         {"posted", inPosted, []state{eagerReceiving, ctsQueued}},
	eagerReceiving: {"eagerReceiving", inArriving, nil},
	rtsReceived:    {"rtsReceived", 0, nil},
	ctsQueued:      {"ctsQueued", inOutbox, []state{awaitingData, finQueued, flushing}},
	awaitingData:   {"awaitingData", inInStreams, []state{pullFINQueued}},
	pullFINQueued:  {"pullFINQueued", inOutbox, nil},

	finQueued:   {"finQueued", inOutbox | inTable, []state{finSent, finReceived}},
	finSent:     {"finSent", inTable, nil},
	finReceived: {"finReceived", inOutbox, nil},
	flushing:    {"flushing", inUnflushed, nil},

	controlQueued: {"controlQueued", inOutbox, []state{flushing}},
	cutQueued:     {"cutQueued", inOutStreams, []state{flushing}},

	probeWaiting:    {"probeWaiting", inProbes, nil},
	callQueued:      {"callQueued", inCalls, nil},
	mutexQueued:     {"mutexQueued", inMutexQueue, nil},
	awaitingOutside: {"awaitingOutside", 0, nil},

	done: {"done", 0, []state{free}},
}

func (s state) String() string { return states[s].name }

// needsPeer reports whether a request in this state is part of a transfer with its peer.
func (s state) needsPeer() bool { return states[s].in&atPeer != 0 }

// setState is moveTo for a caller that sees to the containers itself, as the short paths do.
func (r *request) setState(next state) {
	if debug {
		r.engine.mu.assertHeld()
		assert(next == done && r.state != free && r.state != done || slices.Contains(states[r.state].next, next),
			"a request goes from %v to %v", r.state, next)
	}
	r.state = next
}

// moveTo gives r its next state. It keeps its place in a queue that holds both states, and otherwise joins at the end.
func (r *request) moveTo(next state) {
	from, to := states[r.state].in, states[next].in
	r.setState(next)
	for leaving := from &^ to; leaving != 0; leaving &= leaving - 1 {
		r.leave(leaving & -leaving)
	}
	for entering := to &^ from; entering != 0; entering &= entering - 1 {
		r.enter(entering & -entering)
	}
}

func (r *request) enter(c container) {
	switch c {
	case inArriving:
		r.peer.arriving = r
	case inTable:
		table := r.table()
		if *table == nil {
			*table = map[uint64]*request{}
		}
		(*table)[r.header.sendID] = r
	case inPosted:
		r.comm.posted.Push(&r.entry)
	default:
		r.queue(c).push(r)
	}
}

func (r *request) leave(c container) {
	switch c {
	case inArriving:
		if r.peer.arriving == r { // or another request has taken over
			r.peer.arriving = nil
		}
	case inTable:
		delete(*r.table(), r.header.sendID)
	case inPosted:
		r.comm.posted.Remove(&r.entry)
	default:
		r.queue(c).remove(r)
	}
}

func (r *request) queue(c container) *queue {
	switch c {
	case inOutbox:
		return &r.peer.outbox
	case inOutStreams:
		return &r.peer.outStreams
	case inUnflushed:
		return &r.peer.unflushed
	case inInStreams:
		return &r.peer.inStreams
	case inProbes:
		return &r.comm.probes
	case inMutexQueue:
		return &r.mutexQueue.queue
	default:
		return &r.comm.calls
	}
}

func (r *request) table() *map[uint64]*request {
	if r.role.sends() {
		return &r.peer.sends
	}
	return &r.peer.singleCopies
}

// complete makes r done, with an error unless err is nil. One of the engine's own requests is then freed at once.
func (r *request) complete(err error) {
	if err != nil {
		r.err = err
	}
	if r.leased {
		r.lease.End()
	}
	if r.into != nil {
		r.closeDestination()
	}
	r.moveTo(done)
	r.engine.moves++
	if r.role.isInternal() {
		r.dispose()
	} else if len(r.waiters) > 0 {
		r.wakeWaiters()
	}
}

// abort is the one way to end a request before its time: for a cancel, a revoke, a peer's failure or Stop. It sends nothing
// and never waits. The link stays sound, and the caller has its buffer back. A request that cannot have that is left alone.
func (r *request) abort(why error) {
	if !r.mayAbort() {
		return
	}
	if r.state.needsPeer() && r.peer.isReachable() {
		r.leaveStandIn()
	}
	if r.hasSucceeded(why) {
		why = nil
	}
	r.complete(why)
}

// hasSucceeded reports whether r has done all that its caller needs, although it is aborted.
func (r *request) hasSucceeded(why error) bool {
	switch {
	case r.state == pullFINQueued: // it has its message
		return true
	case r.state == flushing && r.peer.remote.saidFarewell: // what the link still holds may be only later frames
		return true
	default: // see finalize.go
		return r.needsNoReceive && r.peer.isInFinalize() && errors.Is(why, fault.PeerGone)
	}
}

func (r *request) mayAbort() bool {
	switch r.state {
	case finReceived: // the peer still needs our FIN
		return !r.peer.isReachable()
	case finQueued, finSent:
		// The peer needs our FIN, and may be copying to or from our buffer until it sends its own, or is known to have stopped.
		p := r.peer
		return !p.isReachable() && (r.header.ref == 0 || p.departure() != nil || r.engine.phase != running)
	case free, awaitingOutside, done:
		return false
	default:
		return true
	}
}

// leaveStandIn puts a request of the engine's own in r's place, if the peer still expects frames of r's, or will send some.
//
// The other states need none. The peer knows nothing of a frame that is only queued; it aborts the send behind
// an RTS that it finds unanswered for the same reason as we do; and onCTS refuses a CTS that comes too late.
func (r *request) leaveStandIn() {
	e := r.engine
	var s *request
	next := r.state
	switch r.state {
	case eagerSending: // the receiver would take anything else for the rest of the message
		s = e.newRequest(controlSend, "", nil)
		s.buf = r.copyOfBuffer()
	case streaming:
		s, next = e.newRequest(controlSend, "", nil), cutQueued
	case eagerReceiving, awaitingData: // with no buffer, it drops what still comes
		s = e.newRequest(controlReceive, "", nil)
	default:
		return
	}
	s.peer, s.frame, s.length, s.moved = r.peer, r.frame, r.length, r.moved
	if s.setState(next); next == eagerReceiving {
		s.enter(inArriving)
	} else {
		r.queue(states[next].in).insertAfter(r, s)
	}
}

// abortAll aborts the requests that picks chooses. A fresh one is left to the function that is starting it.
func (e *Engine) abortAll(why error, picks func(*request) bool) {
	for r := range e.requestsInUse() {
		if r.state != fresh && r.state != done && picks(r) {
			r.abort(why)
		}
	}
}
