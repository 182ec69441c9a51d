package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// A send whose offer is out can be canceled only by its receiver, who may be matching it at that moment:
//
//	offer, recall -> <- recalled   or else the grant that was already on its way
var (
	// ErrWithdrawn is the kind of fault.Canceled that a request's own caller has asked for. Nothing of its message has moved.
	ErrWithdrawn = fault.New(fault.Canceled, "canceled by its caller")

	errRecalled        = fault.New(ErrWithdrawn, "the send was canceled")
	errReceiveCanceled = fault.New(ErrWithdrawn, "the receive was canceled")
)

// Recall is Cancel for sends too. The request ends with fault.Canceled unless it is too late, which only its outcome tells.
func (h Request) Recall() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !h.pending() || h.r.cancel() || h.r.role != sending {
		return
	}
	r, p := h.r, h.r.peer
	if p.offers[r.terms.ticket] == r {
		p.tellTerms(link.Frame{Kind: recall, Context: r.frame.Context}, r.terms.ticket)
		return
	}
	p.outbox.rewrite(func(queued *request) *request {
		if queued != r || r.frame.Kind != eager && r.frame.Kind != offer {
			return queued
		}
		r.end(errRecalled)
		return nil
	})
}

func (p *Peer) onRecall(context, ticket uint64) {
	c := e.contexts.find(context)
	if c == nil {
		return
	}
	for m := range c.messages.All() {
		if m.peer == p && m.frame.Kind == offer && m.terms.ticket == ticket {
			c.unlist(m).dispose()
			p.tellTerms(link.Frame{Kind: recalled}, ticket)
			return
		}
	}
}

func (p *Peer) onRecalled(ticket uint64) error {
	r := p.offers[ticket]
	switch {
	case r == nil: // Revoke has taken it back too
	case r.words > 0:
		return errGarbled
	default:
		delete(p.offers, ticket)
		r.end(errRecalled)
	}
	return nil
}
