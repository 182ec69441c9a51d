package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// A long or synchronous message waits at its sender until a receive has matched it:
//
//	RTS(send id, length) -> <- CTS(send id, how much the receive wants) -> DATA, DATA ...
//
// The DATA frames are the message's stream. There are two ways round it: singlecopy.go if either buffer
// lies in shared memory, and pull.go if the sender stops making calls.

func (p *Peer) emitRTS(r *request) bool {
	e := p.engine
	r.header.sendID = p.lastSendID + 1
	payload := e.encode(r.header)
	if p.segment != nil && r.header.ref == 0 && len(r.buf) > 0 { // on this host and without gaps, but not in shared memory: the receiver may pull it
		r.leased = true
		payload = e.encodePullable(pullableHeader{r.header, r.lease.Grant(r.buf)})
	}
	_, ok := p.put(&r.frame, rts, payload)
	if ok {
		p.lastSendID++
		r.moveTo(awaitingCTS)
	}
	return ok
}

func (p *Peer) onRTS(f *link.Frame, h pullableHeader) error {
	if p.impersonates(f) {
		return ErrGarbled
	}
	if c := p.engine.contexts.find(f.Context); c != nil && c.revoked != nil {
		return nil // the sender aborts it when it hears of the revoke
	}
	if r := p.match(f, h.length); r.role == unexpected {
		r.header, r.pull.source = h.rendezvousHeader, h.source
		r.moveTo(rtsReceived)
		r.comm.keepUnexpected(r)
	} else {
		p.sendCTS(r, h)
	}
	return nil
}

// sendCTS asks p for as much of the message behind an RTS as the receive r keeps.
func (p *Peer) sendCTS(r *request, offered pullableHeader) {
	r.length = r.kept
	r.header = rendezvousHeader{sendID: offered.sendID, length: r.length}
	r.pull = pull{offered.source, r.length}
	p.planSingleCopy(r, offered.ref)
	p.enqueue(r, ctsQueued)
}

func (p *Peer) emitCTS(r *request) bool {
	if _, ok := p.put(&r.frame, cts, p.engine.encode(r.header)); !ok {
		return false
	}
	switch {
	case r.header.isSingleCopy():
		p.copyIn(r)
	case r.length > 0:
		r.moveTo(awaitingData)
		p.watchStream(r)
	default:
		p.completeSent(r)
	}
	return true
}

func (p *Peer) onCTS(h rendezvousHeader) error {
	r := p.sends[h.sendID]
	switch {
	case r == nil && h.sendID <= p.lastSendID:
		p.refuseCTS(h)
	case r == nil || r.state != awaitingCTS || h.length > r.length || h.isSingleCopy() && p.segment == nil:
		return ErrGarbled
	case h.isSingleCopy():
		p.copyOut(r, h)
	case h.length == 0:
		r.complete(nil)
	default:
		r.length = h.length
		p.enqueue(r, streaming)
	}
	return nil
}

// refuseCTS tells the receiver that the send has been aborted, in the frame that it is waiting for.
func (p *Peer) refuseCTS(h rendezvousHeader) {
	if h.isSingleCopy() {
		p.sendControl(link.Frame{Kind: senderFIN}, h.sendID)
	} else if h.length > 0 {
		p.enqueue(p.engine.newRequest(controlSend, "", nil), cutQueued)
	}
}

func (p *Peer) emitData(r *request) bool {
	for r.moved < r.length {
		n, ok := p.putRest(r, data)
		if !ok {
			return false
		}
		r.moved += n
	}
	p.completeSent(r)
	return true
}

func (p *Peer) onData(payload []byte) error {
	r := p.inStreams.first
	if r == nil || len(payload) > r.length-r.moved {
		return ErrGarbled
	}
	p.stalledSince = 0
	if r.fill(payload); r.moved == r.length {
		r.complete(nil)
	} else if r.role == receiving && r.moved >= r.pull.from {
		p.endPull(r)
	}
	return nil
}

func (p *Peer) onDataCut() error {
	r := p.inStreams.first
	if r == nil {
		return ErrGarbled
	}
	r.complete(errCut)
	return nil
}

var errCut = fault.New(fault.Canceled, "the communicator was revoked before the message had come")
