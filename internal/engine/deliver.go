package engine

import (
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/match"
)

// framesPerTurn keeps one talkative peer from holding up the others.
const framesPerTurn = 64

// receive delivers the frames that p has sent, and reports whether there may be more. It stops early
// once awaited is done: the next frame probably belongs to a receive that is about to be posted.
func (p *Peer) receive(awaited *request) bool {
	e := p.engine
	for range framesPerTurn {
		if p.gone != nil {
			return false
		}
		f, payload, err := p.link.Next()
		if f == nil && err == nil {
			return false
		}
		if err == nil {
			if !p.deliverAtOnce(f, payload) {
				err = p.deliver(f, payload)
			}
			p.link.Done()
		}
		if err != nil {
			p.markFailed(err)
		}
		if len(e.collecting) > 0 {
			e.wakeDriver() // it may be bad news for a collective, which only the driver's careful step looks for
		}
		p.spoke = true
		e.moves++
		if awaited != nil && awaited.state == done {
			break
		}
	}
	e.wakeDriver() // no bell rings for frames that a link has already taken from its socket
	return true
}

// receiveAll delivers as many frames as p's link can hold, if it has them.
func (p *Peer) receiveAll() {
	most := link.MostFrames
	if p.segment == nil {
		most = link.MostPackets
	}
	for turn := 0; turn <= most/framesPerTurn && p.receive(nil); turn++ {
	}
}

// deliver acts on one frame. After an error the link is given up.
func (p *Peer) deliver(f *link.Frame, payload []byte) error {
	kind := f.Kind
	if kind == link.Continued {
		if kind = data; p.arriving != nil {
			kind = eagerMore
		}
	}
	if (kind == eagerMore) != (p.arriving != nil) {
		return ErrGarbled
	}
	switch kind {
	case eager:
		return p.onEager(f, payload)
	case eagerMore:
		return p.onEagerMore(payload)
	case data:
		return p.onData(payload)
	case dataCut:
		return p.onDataCut()
	case rts, cts, senderFIN, receiverFIN, pullFIN, cancelRequest, cancelAck:
		return p.deliverWithHeader(f, payload)
	case teamMessage:
		return p.onTeamMessage(f, payload)
	case idleLink, resume, resumed:
		return p.onIdleness(kind)
	case teamClosed:
		p.onTeamClosed(f.Context)
	case backpressure:
		p.full = f.Tag != 0
	case revoke:
		p.engine.onRevoke(f.Context, int(f.Source))
	default:
		return ErrGarbled
	}
	return nil
}

func (p *Peer) deliverWithHeader(f *link.Frame, payload []byte) error {
	h, err := p.readHeader(payload)
	if err != nil {
		return err
	}
	switch f.Kind {
	case rts:
		return p.onRTS(f, h)
	case cts:
		return p.onCTS(h.rendezvousHeader)
	case senderFIN:
		return p.onSenderFIN(f, h.rendezvousHeader)
	case receiverFIN:
		return p.onReceiverFIN(h.rendezvousHeader)
	case cancelAck:
		return p.onCancelAck(h.sendID)
	case cancelRequest:
		p.onCancelRequest(f.Context, h.sendID)
	case pullFIN:
		p.onPullFIN(h.sendID)
	}
	return nil
}

// impersonates reports whether a remote peer's message has an envelope that it cannot have sent.
func (p *Peer) impersonates(f *link.Frame) bool {
	if p.remote == nil {
		return false
	}
	c := p.engine.contexts.find(f.Context)
	return f.Tag < 0 || c != nil && c.members != nil && (int(f.Source) >= len(c.members) || c.members[f.Source].Peer != p)
}

// match returns the request that takes a new message: the oldest posted receive that fits, or else
// a fresh one to keep it as unexpected, or to drop it. The caller gives the request its next state.
func (p *Peer) match(f *link.Frame, length int) *request {
	e := p.engine
	c := e.contexts.find(f.Context)
	if c == nil || c.revoked != nil {
		r := e.newRequest(controlReceive, "", nil)
		r.peer, r.length = p, length
		return r
	}
	key := match.Key{Source: int32(f.Source), Tag: f.Tag}
	if receive := c.posted.Receive(key); receive != nil {
		receive.Owner.accept(p, f, length)
		return receive.Owner
	}
	m := e.newRequest(unexpected, "", c)
	m.peer, m.frame, m.length, m.entry.Key = p, *f, length, key
	return m
}
