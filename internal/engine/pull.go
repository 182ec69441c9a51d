package engine

import (
	"slices"
	"time"

	"github.com/shmpi/shmpi/internal/sys/cma"
)

// Once a receive has granted an offer, the sender streams the message in data frames, but only while it is inside a call.
// When that stream stalls, the receiver pulls the message out of the sender's process instead. It does so from the end,
// since the stream is faster and may resume. Once the two meet, the receiver sends a pulled frame. The sender answers
// with a withdrawn frame, unless the last of the data is already on its way.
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

// awaitStream queues a receive whose grant is out.
func (p *Peer) awaitStream(r *request) {
	e := p.engine
	if p.inStreams.first == nil {
		p.stalledSince = 0
	}
	p.inStreams.push(r)
	if r.pull.source == (cma.Handle{}) {
		return
	}
	if !p.pullable {
		p.pullable, e.pullable = true, append(e.pullable, p)
	}
	e.wakeDriver() // the goroutine that sleeps for all does the pulling, and an absent sender rings no bell
}

// pullStalled pulls from the peers whose streams have brought nothing for so long.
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
		p.pullable = p.inStreams.first != nil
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
	r := p.inStreams.first
	for r != nil && (r.role != receiving || r.pull.source == cma.Handle{}) {
		r = r.next
	}
	if r == nil {
		return false
	}
	p.engine.moves++
	from := max(r.pull.from-p.engine.limits.PullSize, r.moved)
	if !p.engine.system.ReadPeer(r.pull.source, r.target[from:r.pull.from], from) {
		r.pull.source = cma.Handle{}
		return true
	}
	if r.pull.from = from; from == r.moved {
		p.endPull(r)
	}
	return true
}

// endPull tells the sender that r has all of its message. A request of the engine's own takes r's place, and drops what the stream still brings.
func (p *Peer) endPull(r *request) {
	p.inStreams.rewrite(func(queued *request) *request {
		if queued == r {
			return r.standIn(controlReceive)
		}
		return queued
	})
	r.frame.Kind = pullFIN
	p.enqueue(r)
}

// onPulled ends a send, unless its stream has ended already.
func (p *Peer) onPulled(ticket uint64) {
	p.outStreams.rewrite(func(r *request) *request {
		if r.role != sending || r.header.sendID != ticket {
			return r
		}
		r.complete(nil)
		return p.engine.newWithdrawal()
	})
	p.sendQueued()
}
