package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// A send whose offer is out can be canceled only by its receiver, who may be matching it at that moment:
//
//	offer, recall -> <- recalled   or else the grant that was already on its way
var (
	// ErrCanceledByCaller is the kind of fault.Canceled that a request's own caller has asked for. Nothing of its message has moved.
	ErrCanceledByCaller = fault.New(fault.Canceled, "canceled by its caller")

	errSendCanceled    = fault.New(ErrCanceledByCaller, "the send was canceled")
	errReceiveCanceled = fault.New(ErrCanceledByCaller, "the receive was canceled")
)

// CancelSend is Cancel for sends too. The request ends with fault.Canceled unless it is too late, which only its outcome tells.
func (h Request) CancelSend() {
	if h.r == nil {
		return
	}
	h.r.engine.mu.Lock()
	defer h.r.engine.mu.Unlock()
	if !h.pending() || h.r.cancel() || h.r.role != sending {
		return
	}
	r, p := h.r, h.r.peer
	if p.sends[r.header.sendID] == r {
		p.tellTerms(link.Frame{Kind: cancelRequest, Context: r.frame.Context}, r.header.sendID)
		return
	}
	p.outbox.rewrite(func(queued *request) *request {
		if queued != r || r.frame.Kind != eager && r.frame.Kind != rts {
			return queued
		}
		r.complete(errSendCanceled)
		return nil
	})
}

func (p *Peer) onRecall(context, ticket uint64) {
	c := p.engine.contexts.find(context)
	if c == nil {
		return
	}
	for m := range c.unexpected.All() {
		if m.peer == p && m.frame.Kind == rts && m.header.sendID == ticket {
			c.unlist(m).dispose()
			p.tellTerms(link.Frame{Kind: cancelAck}, ticket)
			return
		}
	}
}

func (p *Peer) onRecalled(ticket uint64) error {
	r := p.sends[ticket]
	switch {
	case r == nil: // Revoke has taken it back too
	case r.finsPending > 0:
		return ErrGarbled
	default:
		delete(p.sends, ticket)
		r.complete(errSendCanceled)
	}
	return nil
}
