package engine

import (
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A posted receive, and a send of which nothing is out, are canceled at once.
// A send whose RTS is out can be canceled only by its receiver, who may be matching it at that moment:
//
//	RTS, CANCEL REQUEST -> <- CANCEL ACK   or else the CTS that was already on its way
var (
	// ErrCanceledByCaller is the kind of fault.Canceled that a request's own caller has asked for. Nothing of its message has moved.
	ErrCanceledByCaller = fault.New(fault.Canceled, "canceled by its caller")

	errSendCanceled    = fault.New(ErrCanceledByCaller, "the send was canceled")
	errReceiveCanceled = fault.New(ErrCanceledByCaller, "the receive was canceled")
)

// Cancel ends a receive that nothing has matched, and reports whether it was one.
func (h Request) Cancel() bool {
	if h.r == nil {
		return false
	}
	h.r.engine.mu.Lock()
	defer h.r.engine.mu.Unlock()
	return h.active() && h.r.cancelReceive()
}

// CancelSend is Cancel for sends too. The request ends with ErrCanceledByCaller unless it is too late, which only its outcome tells.
func (h Request) CancelSend() {
	r := h.r
	if r == nil {
		return
	}
	r.engine.mu.Lock()
	defer r.engine.mu.Unlock()
	if !h.active() {
		return
	}
	switch r.state {
	case posted:
		r.cancelReceive()
	case eagerQueued, rtsQueued:
		r.abort(errSendCanceled)
	case awaitingCTS:
		r.peer.sendControl(link.Frame{Kind: cancelRequest, Context: r.frame.Context}, r.header.sendID)
	default:
	}
}

func (r *request) cancelReceive() bool {
	unmatched := r.state == posted
	if unmatched {
		r.abort(errReceiveCanceled)
	}
	return unmatched
}

func (p *Peer) onCancelRequest(context, sendID uint64) {
	c := p.engine.contexts.find(context)
	if c == nil {
		return
	}
	for m := range c.unexpected.All() {
		if m.peer == p && m.state == rtsReceived && m.header.sendID == sendID {
			c.takeUnexpected(m).discard()
			p.sendControl(link.Frame{Kind: cancelAck}, sendID)
			return
		}
	}
}

func (p *Peer) onCancelAck(sendID uint64) error {
	switch r := p.sends[sendID]; {
	case r == nil: // a revoke has aborted it too
	case r.state != awaitingCTS:
		return ErrGarbled
	default:
		r.abort(errSendCanceled)
	}
	return nil
}

// disown is for the request of a blocking call that has to return before its time, as when a panic cuts it short. What has not
// begun is aborted. Otherwise the engine makes the request its own: a send goes on from a copy, and a receive drops what still
// comes. Only a buffer that the peer can reach stays in use until the transfer ends, and Free refuses it meanwhile.
func (r *request) disown() {
	if r.state == posted || r.state == probeWaiting || r.state == mutexQueued {
		r.abort(nil)
	}
	switch {
	case r.state == done:
		r.recycle()
	case r.header.ref != 0:
	case r.role == sending:
		if r.leased {
			r.lease.End()
		}
		r.buf = r.copyOfBuffer()
		r.role, r.gapped, r.leased = controlSend, datatype.Buffer{}, false
	default:
		r.role, r.buf, r.gapped, r.kept, r.pull.source = controlReceive, nil, datatype.Buffer{}, 0, cma.Handle{}
	}
}
