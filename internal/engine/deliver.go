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
			p.lose(err)
		}
		if len(e.busy) > 0 {
			e.nudgeSleeper() // it may be bad news for a collective, which only the sleeper's careful step looks for
		}
		p.spoke = true
		e.moves++
		if awaited != nil && awaited.done {
			break
		}
	}
	e.nudgeSleeper() // no bell rings for frames that a link has already taken from its socket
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
	c := e.contexts.find(f.Context)
	if f.Kind != eager || int(f.Length) != len(payload) || p.filling != nil || c == nil || c.receives.Empty() {
		return false
	}
	r := c.receives.Oldest()
	if r.peer != p || r.tag != int(f.Tag) || f.Tag < 0 || f.Type != r.elem.Code || r.appends || len(payload) > len(r.buf) {
		return false
	}
	c.withdraw(r)
	r.length, r.target = len(payload), r.buf[:len(payload)]
	p.link.Copy(r.target, payload)
	r.end(nil)
	return true
}

func (p *Peer) deliver(f *link.Frame, payload []byte) error {
	kind := f.Kind
	if kind == link.Continued {
		if kind = data; p.filling != nil {
			kind = more
		}
	}
	if (kind == more) != (p.filling != nil) {
		return errGarbled
	}
	switch kind {
	case eager:
		if f.Length > longestEager || p.guest != nil && p.impersonates(f) {
			return errGarbled
		}
		p.filling = p.arrive(f, int(f.Length))
		return p.onMore(payload)
	case more:
		return p.onMore(payload)
	case offer, grant, placed, taken, recall, recalled, pulled:
		return p.onTerms(f, payload)
	case data:
		return p.onData(payload)
	case fullness:
		p.full = f.Tag != 0
		return nil
	case withdrawn:
		return p.onWithdrawn()
	case revoke:
		e.onRevoke(f.Context, int(f.Source))
		return nil
	case teamEager:
		return p.onTeamEager(f, payload)
	case teamIsClosed:
		p.onTeamIsClosed(f.Context)
		return nil
	case idleLink, resume, resumed:
		return p.onIdleness(kind)
	default:
		return errGarbled
	}
}

// impersonates reports whether a message's source is not its sender.
func (p *Peer) impersonates(f *link.Frame) bool {
	c := e.contexts.find(f.Context)
	return f.Tag < 0 || c != nil && c.members != nil && (int(f.Source) >= len(c.members) || c.members[f.Source].peer != p)
}

func (p *Peer) onTerms(f *link.Frame, payload []byte) error {
	t, err := p.readTerms(payload)
	switch {
	case err != nil:
		return err
	case f.Kind == offer && p.guest != nil && p.impersonates(f):
		return errGarbled
	case f.Kind == offer:
		p.onOffer(f, t)
		return nil
	case f.Kind == grant:
		return p.onGrant(t.terms)
	case f.Kind == recall:
		p.onRecall(f.Context, t.ticket)
		return nil
	case f.Kind == recalled:
		return p.onRecalled(t.ticket)
	case f.Kind == pulled:
		p.onPulled(t.ticket)
		return nil
	default:
		return p.onWord(f, t.terms)
	}
}

// arrive returns the request that takes a new message: a posted receive, or else one made to hold or drop it.
func (p *Peer) arrive(f *link.Frame, length int) *request {
	c := e.contexts.find(f.Context)
	if c == nil || c.revoked != nil {
		r := newRequest(hearing, "", nil)
		r.length = length
		return r
	}
	key := match.Key{Source: int32(f.Source), Tag: f.Tag}
	if posted := c.receives.Receive(key); posted != nil {
		c.withdraw(posted.Owner)
		posted.Owner.accept(p, f, length)
		return posted.Owner
	}
	m := newRequest(unmatched, "", c)
	m.peer, m.frame, m.length, m.entry.Key = p, *f, length, key
	if f.Kind == eager && length > 0 {
		m.buf = e.buffers.get(length)
		m.target = m.buf
	}
	e.account(envelopeCost + cap(m.buf))
	c.messages.Push(&m.entry)
	if len(c.probes) > 0 {
		c.showProbes(m)
	}
	return m
}

// account tracks the memory of unmatched messages, and tells senders when it passes the budget.
func (e *engine) account(bytes int) {
	e.held += bytes
	// The gap keeps the flag, which every sender reads, from flickering.
	if e.full && e.held < budget/8*7 || !e.full && e.held >= budget {
		e.full = !e.full
		e.mailbox.SetFull(e.full)
		e.tellFullness()
	}
}

func (p *Peer) onMore(payload []byte) error {
	r := p.filling
	if r.fill(payload, p.link); r.moved < r.length {
		return nil
	}
	if r.moved > r.length {
		r.moved = r.length
		return errGarbled
	}
	p.filling = nil
	if r.role == hearing && r.comm != nil {
		return r.comm.hear(r)
	}
	r.end(nil)
	return nil
}

func (p *Peer) onOffer(f *link.Frame, t localTerms) {
	if c := e.contexts.find(f.Context); c != nil && c.revoked != nil {
		return // the sender takes the offer back when it hears
	}
	if r := p.arrive(f, t.length); r.role == unmatched {
		r.terms, r.pull.source = t.terms, t.source
	} else {
		p.grant(r, t)
	}
}

func (p *Peer) onData(payload []byte) error {
	r := p.granted.first
	if r == nil || len(payload) > r.length-r.moved {
		return errGarbled
	}
	p.stalledSince = 0
	if r.fill(payload, p.link); r.moved == r.length {
		p.granted.pop().end(nil)
	} else if r.role == receiving && r.moved >= r.pull.from {
		p.endPull(r)
	}
	return nil
}
