package engine

import "github.com/shmpi/shmpi/internal/link"

// An eager message goes out whether or not a receive is posted, in as many frames as the link cuts it into.
// The send is done when the last is out. A receiver that has no receive for it keeps it (unexpected.go).

// emitEager sends as much of r's message as there is room for. A team's messages go the same way.
func (p *Peer) emitEager(r *request) bool {
	if r.state == eagerQueued && r.role != teamSend {
		if p.segment == nil && p.engine.mailbox.Notified() {
			return false // the news may be that p is full, and a long backlog would otherwise all go out first
		}
		if p.isFull() {
			r.moveTo(rtsQueued)
			return true
		}
	}
	for {
		kind := r.frame.Kind
		if r.state == eagerSending {
			kind = eagerMore
		}
		n, ok := p.putRest(r, kind)
		if !ok {
			return false
		}
		if r.moved += n; r.moved == r.length {
			p.completeSent(r)
			return true
		}
		if r.state == eagerQueued {
			r.moveTo(eagerSending)
		}
	}
}

func (p *Peer) onEager(f *link.Frame, payload []byte) error {
	if f.Length > longestEager || p.impersonates(f) {
		return ErrGarbled
	}
	r := p.match(f, int(f.Length))
	if r.moveTo(eagerReceiving); r.role == unexpected {
		if r.comm.keepUnexpected(r); p.gone != nil { // it has failed as it was told that this rank is full
			return nil
		}
	}
	return p.onEagerMore(payload)
}

func (p *Peer) onEagerMore(payload []byte) error {
	r := p.arriving
	if len(payload) > r.length-r.moved {
		return ErrGarbled
	}
	switch r.fill(payload); {
	case r.moved < r.length:
	case r.role == teamReceive:
		return r.completeTeamMessage()
	default:
		r.complete(nil)
	}
	return nil
}
