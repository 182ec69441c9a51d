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
			e.wakeDriver() // it may be bad news for a collective, which only the sleeper's careful step looks for
		}
		p.spoke = true
		e.moves++
		if awaited != nil && awaited.done {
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

// deliverAtOnce is the short path: a whole message, for the oldest receive, which names this peer and needs nothing but a copy.
func (p *Peer) deliverAtOnce(f *link.Frame, payload []byte) bool {
	c := p.engine.contexts.find(f.Context)
	if f.Kind != eager || int(f.Length) != len(payload) || p.arriving != nil || c == nil || c.posted.Empty() {
		return false
	}
	r := c.posted.Oldest()
	if r.peer != p || r.tag != int(f.Tag) || f.Tag < 0 || f.Type != r.elem.Code || r.appends || len(payload) > len(r.buf) {
		return false
	}
	c.unpost(r)
	r.length, r.target = len(payload), r.buf[:len(payload)]
	p.link.Copy(r.target, payload)
	r.complete(nil)
	return true
}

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
		if f.Length > longestEager || p.remote != nil && p.impersonates(f) {
			return ErrGarbled
		}
		p.arriving = p.arrive(f, int(f.Length))
		return p.onMore(payload)
	case eagerMore:
		return p.onMore(payload)
	case rts, cts, senderFIN, receiverFIN, cancelRequest, cancelAck, pullFIN:
		return p.onTerms(f, payload)
	case data:
		return p.onData(payload)
	case backpressure:
		p.full = f.Tag != 0
		return nil
	case dataCut:
		return p.onWithdrawn()
	case revoke:
		p.engine.onRevoke(f.Context, int(f.Source))
		return nil
	case teamMessage:
		return p.onTeamEager(f, payload)
	case teamClosed:
		p.onTeamIsClosed(f.Context)
		return nil
	case idleLink, resume, resumed:
		return p.onIdleness(kind)
	default:
		return ErrGarbled
	}
}

// impersonates reports whether a message's source is not its sender.
func (p *Peer) impersonates(f *link.Frame) bool {
	c := p.engine.contexts.find(f.Context)
	return f.Tag < 0 || c != nil && c.members != nil && (int(f.Source) >= len(c.members) || c.members[f.Source].Peer != p)
}

func (p *Peer) onTerms(f *link.Frame, payload []byte) error {
	t, err := p.readTerms(payload)
	switch {
	case err != nil:
		return err
	case f.Kind == rts && p.remote != nil && p.impersonates(f):
		return ErrGarbled
	case f.Kind == rts:
		p.onRTS(f, t)
		return nil
	case f.Kind == cts:
		return p.onCTS(t.rendezvousHeader)
	case f.Kind == cancelRequest:
		p.onRecall(f.Context, t.sendID)
		return nil
	case f.Kind == cancelAck:
		return p.onRecalled(t.sendID)
	case f.Kind == pullFIN:
		p.onPulled(t.sendID)
		return nil
	default:
		return p.onFIN(f, t.rendezvousHeader)
	}
}

// arrive returns the request that takes a new message: a posted receive, or else one made to hold or drop it.
func (p *Peer) arrive(f *link.Frame, length int) *request {
	e := p.engine
	c := e.contexts.find(f.Context)
	if c == nil || c.revoked != nil {
		r := e.newRequest(controlReceive, "", nil)
		r.length = length
		return r
	}
	key := match.Key{Source: int32(f.Source), Tag: f.Tag}
	if posted := c.posted.Receive(key); posted != nil {
		c.unpost(posted.Owner)
		posted.Owner.accept(p, f, length)
		return posted.Owner
	}
	m := e.newRequest(unexpected, "", c)
	m.peer, m.frame, m.length, m.entry.Key = p, *f, length, key
	if f.Kind == eager && length > 0 {
		m.buf = e.buffers.get(length)
		m.target = m.buf
	}
	e.countUnexpected(envelopeCost + cap(m.buf))
	c.unexpected.Push(&m.entry)
	if len(c.probes) > 0 {
		c.showProbes(m)
	}
	return m
}

// countUnexpected tracks the memory of unmatched messages, and tells senders when it passes the budget.
func (e *Engine) countUnexpected(bytes int) {
	e.unexpectedBytes += bytes
	// The gap keeps the flag, which every sender reads, from flickering.
	if e.full && e.unexpectedBytes < e.limits.UnexpectedBudget/8*7 || !e.full && e.unexpectedBytes >= e.limits.UnexpectedBudget {
		e.full = !e.full
		e.mailbox.SetFull(e.full)
		for _, p := range e.linkedRemotes() {
			p.sendBackpressure()
		}
	}
}

func (p *Peer) sendBackpressure() {
	if p.onThisHost() {
		return
	}
	f := link.Frame{Kind: backpressure}
	if p.engine.full {
		f.Tag = 1
	}
	p.sendControl(f)
}

func (p *Peer) onMore(payload []byte) error {
	r := p.arriving
	if r.fill(payload, p.link); r.moved < r.length {
		return nil
	}
	if r.moved > r.length {
		r.moved = r.length
		return ErrGarbled
	}
	p.arriving = nil
	if r.role == controlReceive && r.comm != nil {
		return r.comm.hear(r)
	}
	r.complete(nil)
	return nil
}

func (p *Peer) onRTS(f *link.Frame, t pullableHeader) {
	if c := p.engine.contexts.find(f.Context); c != nil && c.revoked != nil {
		return // the sender takes the offer back when it hears
	}
	if r := p.arrive(f, t.length); r.role == unexpected {
		r.header, r.pull.source = t.rendezvousHeader, t.source
	} else {
		p.sendCTS(r, t)
	}
}

func (p *Peer) onData(payload []byte) error {
	r := p.inStreams.first
	if r == nil || len(payload) > r.length-r.moved {
		return ErrGarbled
	}
	p.stalledSince = 0
	if r.fill(payload, p.link); r.moved == r.length {
		p.inStreams.pop().complete(nil)
	} else if r.role == receiving && r.moved >= r.pull.from {
		p.endPull(r)
	}
	return nil
}
