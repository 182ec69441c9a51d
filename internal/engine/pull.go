package engine

import (
	"slices"
	"time"

	"github.com/shmpi/shmpi/internal/sys/cma"
)

// The sender of a rendezvous streams the message only while it is inside a call. When that stream stalls, the receiver pulls
// the message out of the sender's process instead, by cross-memory attach. It does so from the end, since the stream is
// faster and may resume. Once the two meet:
//
//	PULL FIN -> <- DATA CUT   or else the last of the DATA, which was already on its way
//
// Where the kernel refuses, the receiver waits for the stream.
const (
	// pullPatience is longer than a running sender takes for a chunk, page faults included.
	pullPatience = 40 * time.Microsecond
	// A sender that waits in a call, and takes turns on its CPU, is likely to be back within waiterPatience times as long.
	waiterPatience = 25
	// pullsInARow bounds how long one message holds the lock, and so holds up other goroutines and peers.
	pullsInARow = 4
)

// A pull is the part of a receive's message that the stream need not bring.
type pull struct {
	source cma.Handle // of the sender's buffer; zero if that is out of reach
	from   int        // the bytes from here on are in place
}

// watchStream is for a receive that has begun to wait for its stream.
func (p *Peer) watchStream(r *request) {
	e := p.engine
	if p.inStreams.first == r {
		p.stalledSince = 0
	}
	if r.pull.source == (cma.Handle{}) {
		return
	}
	if !p.pullable {
		p.pullable, e.pullable = true, append(e.pullable, p)
	}
	e.wakeDriver() // it does the pulling, and a sender that makes no calls would never wake it
}

// pullStalled pulls from the peers whose streams have brought nothing for the time patience.
func (e *Engine) pullStalled(now, patience time.Duration) {
	for i := 0; i < len(e.pullable); i++ {
		p := e.pullable[i]
		if p.stalledSince == 0 {
			p.stalledSince = now
		}
		for pulls := 0; pulls < pullsInARow && p.isStalled(now, patience) && p.pullSome(); pulls++ {
			p.receive(nil)
		}
	}
	e.pullable = slices.DeleteFunc(e.pullable, func(p *Peer) bool {
		p.pullable = !p.inStreams.empty()
		return !p.pullable
	})
}

func (p *Peer) isStalled(now, patience time.Duration) bool {
	stalled := now - p.stalledSince
	return p.stalledSince != 0 && stalled >= patience &&
		(stalled >= waiterPatience*patience || !p.endpoint.Place.Crowded || !p.mailbox.Activity().Waiting)
}

// pullSome works on the oldest receive that can be pulled, and reports whether there was one.
func (p *Peer) pullSome() bool {
	e, r := p.engine, p.inStreams.first
	for r != nil && (r.role != receiving || r.pull.source == cma.Handle{}) {
		r = r.next
	}
	if r == nil {
		return false
	}
	e.moves++
	from := max(r.pull.from-e.limits.PullSize, r.moved)
	if !r.pullFrom(from) {
		r.pull.source = cma.Handle{}
		return true
	}
	if r.pull.from = from; from == r.moved {
		p.endPull(r)
	}
	return true
}

// pullFrom reads the message from an offset up to the part that is in place, and reports whether it could.
func (r *request) pullFrom(offset int) bool {
	e := r.engine
	if !r.gapped.Exists() {
		return e.system.ReadPeer(r.pull.source, r.target()[offset:r.pull.from], offset)
	}
	packed := e.buffers.get(r.pull.from - offset)
	defer e.buffers.put(packed)
	ok := e.system.ReadPeer(r.pull.source, packed, offset)
	if ok {
		r.write(packed, offset)
	}
	return ok
}

// endPull tells the sender that r has all of its message. A stand-in drops what the stream still brings.
func (p *Peer) endPull(r *request) {
	r.leaveStandIn()
	p.enqueue(r, pullFINQueued)
}

// onPullFIN ends a send, with no error, unless its stream has ended already.
func (p *Peer) onPullFIN(sendID uint64) {
	for r := range p.outStreams.all() {
		if r.state == streaming && r.header.sendID == sendID {
			r.abort(nil)
			break
		}
	}
	p.sendQueued()
}
