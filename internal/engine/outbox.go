package engine

import (
	"slices"

	"github.com/shmpi/shmpi/internal/link"
)

// enqueue moves r to a state in which it has a frame for p, and sends that after those that are already waiting for room.
func (p *Peer) enqueue(r *request, queued state) {
	r.peer = p
	if r.moveTo(queued); p.gone != nil {
		r.abort(p.gone)
		return
	}
	p.ensureLink()
	p.sendQueued()
}

// sendControl sends a frame that no caller waits for. Those about a rendezvous carry its send id, and the others 0.
func (p *Peer) sendControl(f link.Frame, sendID uint64) {
	r := p.engine.newRequest(controlSend, "", nil)
	r.frame, r.header.sendID = f, sendID
	p.enqueue(r, controlQueued)
}

// sendQueued sends what there is room for, and leaves the rest to progress.
func (p *Peer) sendQueued() {
	if !p.flush() && !p.backlogged {
		p.backlogged, p.engine.backlogged = true, append(p.engine.backlogged, p)
	}
}

func (e *Engine) flushBacklog() {
	for _, p := range e.backlogged {
		p.backlogged = !p.flush()
	}
	e.backlogged = slices.DeleteFunc(e.backlogged, func(p *Peer) bool { return !p.backlogged })
}

// flush reports whether nothing is left to send. The outbox goes first, so that a long stream holds up no other message.
func (p *Peer) flush() bool {
	switch {
	case p.gone != nil:
		return true
	case p.remote != nil && p.remote.saidIdle:
		return p.askToResume()
	case !p.unflushed.empty() && !p.completeFlushed():
		return false
	}
	for !p.outbox.empty() {
		if !p.emit(p.outbox.first) {
			return p.gone != nil
		}
	}
	for !p.outStreams.empty() {
		if !p.emit(p.outStreams.first) {
			return p.gone != nil
		}
	}
	return p.unflushed.empty()
}

// emit sends what r's state calls for, and moves r on. It reports false if the link has
// no room, or has failed; in that case r may have been aborted, and must not be touched.
func (p *Peer) emit(r *request) bool {
	switch r.state {
	case eagerQueued, eagerSending:
		return p.emitEager(r)
	case rtsQueued:
		return p.emitRTS(r)
	case ctsQueued:
		return p.emitCTS(r)
	case streaming:
		return p.emitData(r)
	case finQueued, finReceived:
		return p.emitFIN(r)
	case pullFINQueued:
		return p.emitLast(r, pullFIN, p.engine.encode(r.header))
	case cutQueued:
		return p.emitLast(r, dataCut, nil)
	default:
		if kind := r.frame.Kind; kind == senderFIN || kind == cancelRequest || kind == cancelAck {
			return p.emitLast(r, kind, p.engine.encode(r.header))
		}
		return p.emitLast(r, r.frame.Kind, nil)
	}
}

// emitLast sends the frame that ends r.
func (p *Peer) emitLast(r *request, kind link.Kind, payload []byte) bool {
	_, ok := p.put(&r.frame, kind, payload)
	if ok {
		p.completeSent(r)
	}
	return ok
}

// put is link.Link.Put of f as the given kind.
func (p *Peer) put(f *link.Frame, kind link.Kind, payload []byte) (n int, ok bool) {
	f.Kind = kind
	return p.notePut(p.link.Put(f, payload))
}

func (p *Peer) notePut(n int, ok bool, err error) (int, bool) {
	if err != nil {
		p.markFailed(err)
	}
	if ok {
		p.engine.moves++
	}
	return n, ok
}

// completeSent completes a request whose last frame is out, as soon as that no longer depends on this process.
func (p *Peer) completeSent(r *request) {
	if p.segment == nil && !p.link.Flushed() {
		r.moveTo(flushing)
	} else {
		r.complete(nil)
	}
}

// completeFlushed reports false while the link still has to flush.
func (p *Peer) completeFlushed() bool {
	if !p.link.Flushed() {
		return false
	}
	for r := range p.unflushed.all() {
		r.complete(nil)
	}
	return true
}
