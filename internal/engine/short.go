package engine

import (
	"math"

	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// The short paths are for a message that fits one frame of a shared link, when nothing at all is in the way.
// They change nothing unless they succeed, and leave every error to the general path.

// sendAtOnce sends without a request.
func (c *Comm) sendAtOnce(t *Transfer) bool {
	if !c.clear() || uint(t.Rank) >= uint(len(c.members)) || uint(t.Tag) > math.MaxInt32 ||
		len(t.Buf) > link.LongestMessage || t.Matched || t.Elem.Err != nil {
		return false
	}
	m := &c.members[t.Rank]
	p := m.Peer
	return p.shared != nil && p.outbox.first == nil && !p.mailbox.Gone() && !p.mailbox.Full() &&
		p.shared.PutMessage(t.Buf, uint16(c.rank), int32(t.Tag), t.Elem.Code, m.Context)
}

// sourceAtOnce returns the peer whose link a receive may take its message from without a request, or nil.
func (c *Comm) sourceAtOnce(t *Transfer) *Peer {
	if !c.clear() || uint(t.Rank) >= uint(len(c.members)) || uint(t.Tag) > math.MaxInt32 && t.Tag != sentinel.AnyTag ||
		t.Appends || t.Elem.Err != nil || !c.posted.Empty() || !c.unexpected.Empty() {
		return nil
	}
	if p := c.members[t.Rank].Peer; p.betweenMessages() && c.engine.isQuiet() {
		return p
	}
	return nil
}

// betweenMessages reports whether the next frame of p's shared link may be read out of turn.
func (p *Peer) betweenMessages() bool { return p.shared != nil && p.polled && p.arriving == nil }

// isQuiet reports whether a caller may watch one link for a moment without holding anything up.
func (e *Engine) isQuiet() bool { return len(e.backlogged)+len(e.collecting)+e.waiters == 0 }

// takeAtOnce withdraws a pending request and fills its buffer, if it is the oldest receive and its message is the
// next from its source. It returns the length and tag, as link.Shared.TakeMessage does. The caller recycles the request.
func (r *request) takeAtOnce() (n int, tag int32) {
	e := r.engine
	c, p := r.comm, r.peer
	if !r.posted || p == nil || r.appends || c.posted.Oldest() != r || !p.betweenMessages() || !e.isQuiet() || e.mailbox.Notified() {
		return -1, 0
	}
	polls := 0
	if len(e.polled) == 1 { // or others may have something to copy meanwhile
		polls = e.cpu.spins() / 2
	}
	if n, tag = p.shared.TakeMessage(r.buf, int32(r.tag), r.elem.Code, c.context, polls); n >= 0 {
		p.spoke = true
		e.moves++
		r.comm.posted.Remove(&r.entry)
	}
	return n, tag
}
