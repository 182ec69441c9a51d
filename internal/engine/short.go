package engine

import (
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// The short paths are for a message that fits one frame, when nothing at all is in the way.
// They change nothing unless they succeed, and leave every error to the general path.
// A receive into a buffer with gaps has an empty slice here, so only an empty message fits it.

// isPlain reports whether t names one rank that exists, and a sound type, and a call on c may start with no news to look at first.
func (c *Comm) isPlain(t *Transfer) bool {
	return c.usable && !c.engine.mailbox.Notified() && uint(t.Rank) < uint(len(c.members)) && t.Elem.Err == nil
}

// sendAtOnce sends on a shared link, without a request. The C library has a twin of it, in cmd/libmpi/c/send.c.
func (c *Comm) sendAtOnce(t *Transfer) bool {
	if !c.isPlain(t) || !isTag(t.Tag) || len(t.Buf) > link.LongestMessage || t.Synchronous || t.Gapped.Exists() {
		return false
	}
	m := &c.members[t.Rank]
	p := m.Peer
	return p.shared != nil && p.outbox.empty() && !p.mailbox.Gone() && !p.mailbox.Full() &&
		p.shared.PutMessage(t.Buf, uint16(c.rank), int32(t.Tag), t.Elem.Code, m.Context)
}

// receiveAtOnce spins for the next frame of a shared link, and takes it without a request if it is t's
// message. It returns the length and the tag, as link.Shared.TakeMessage does: the length is -1 if it has not.
func (c *Comm) receiveAtOnce(t *Transfer) (n int, tag int32) {
	if !c.isPlain(t) || !isTag(t.Tag) && t.Tag != sentinel.AnyTag || t.Appends || !c.posted.Empty() || !c.unexpected.Empty() {
		return -1, 0
	}
	e, p := c.engine, c.members[t.Rank].Peer
	if !p.isBetweenMessages() || !e.isQuiet() {
		return -1, 0
	}
	if n, tag = p.shared.TakeMessage(t.Buf, int32(t.Tag), t.Elem.Code, c.context, e.cpu.spins()/2); n >= 0 {
		p.spoke = true
	}
	return n, tag
}

// completeAtOnce is receiveAtOnce for a request, if that is the oldest posted receive. The caller recycles it.
func (e *Engine) completeAtOnce(r *request) (n int, tag int32) {
	c, p := r.comm, r.peer
	if r.state != posted || p == nil || r.appends || c.posted.Oldest() != r || !p.isBetweenMessages() || !e.isQuiet() || e.mailbox.Notified() {
		return -1, 0
	}
	polls := 0
	if len(e.polled) == 1 { // or others may have something to copy meanwhile
		polls = e.cpu.spins() / 2
	}
	if n, tag = p.shared.TakeMessage(r.buf, int32(r.tag), r.elem.Code, c.context, polls); n >= 0 {
		p.spoke = true
		e.moves++
		c.posted.Remove(&r.entry)
		r.setState(done)
	}
	return n, tag
}

// isBetweenMessages reports whether the next frame of p's shared link may be read outside progress.
func (p *Peer) isBetweenMessages() bool { return p.shared != nil && p.polled && p.arriving == nil }

// isQuiet reports whether a caller may watch one link for a moment without holding anything up.
func (e *Engine) isQuiet() bool { return len(e.backlogged)+len(e.collecting)+e.waiters == 0 }

// postAtOnce posts a receive unchecked, if nothing could match it yet and its source is there. Otherwise it returns nil.
func (c *Comm) postAtOnce(t *Transfer) *request {
	if !c.isPlain(t) || !isTag(t.Tag) || !c.unexpected.Empty() {
		return nil
	}
	p := c.members[t.Rank].Peer
	if !p.polled || !p.connected || p.gone != nil {
		return nil
	}
	r := c.engine.newRequest(receiving, t.Op, c)
	r.peer, r.rank, r.tag, r.elem, r.buf, r.gapped, r.appends = p, t.Rank, t.Tag, t.Elem, t.Buf, t.Gapped, t.Appends
	r.setState(posted)
	r.entry.Key = r.pattern()
	c.posted.Push(&r.entry)
	return r
}

// deliverAtOnce takes a whole message for the oldest posted receive, if that names this peer and needs nothing but a copy.
func (p *Peer) deliverAtOnce(f *link.Frame, payload []byte) bool {
	c := p.engine.contexts.find(f.Context)
	if f.Kind != eager || int(f.Length) != len(payload) || p.arriving != nil || c == nil || c.posted.Empty() {
		return false
	}
	r := c.posted.Oldest()
	if r.peer != p || r.tag != int(f.Tag) || f.Tag < 0 || f.Type != r.elem.Code || r.appends || len(payload) > len(r.buf) {
		return false
	}
	r.length, r.kept = len(payload), len(payload)
	p.link.Copy(r.buf[:r.kept], payload)
	c.posted.Remove(&r.entry)
	r.setState(done)
	if p.engine.moves++; len(r.waiters) > 0 {
		r.wakeWaiters()
	}
	return true
}
