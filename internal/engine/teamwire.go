package engine

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// A wire is a communicator as its team sees it: the way to members whose boards it cannot read.
// A team bounds its own messages, so they are always eager and stay outside the budget.
type wire Comm

const (
	query = 1 // as the Tag of a teamMessage frame
	// longestTeamMessage leaves room for a piece of one large element.
	longestTeamMessage = 1 << 30
)

// Send implements transport.Wire.
func (w *wire) Send(to int, isQuestion bool, head, body []byte) {
	m := &w.all[to]
	r := w.engine.newRequest(controlSend, "", (*Comm)(w))
	r.length = len(head) + len(body)
	r.buf = w.engine.buffers.get(r.length)
	copy(r.buf[copy(r.buf, head):], body)
	r.frame = link.Frame{Kind: teamMessage, Source: uint16(w.index), Length: uint32(r.length), Context: m.Context}
	if isQuestion {
		r.frame.Tag = query
	}
	w.unsent++
	m.Peer.enqueue(r)
}

// Flushed implements transport.Wire.
func (w *wire) Flushed() bool { return w.unsent == 0 }

// Recycle implements transport.Wire.
func (w *wire) Recycle(message []byte) { w.engine.buffers.put(message) }

// Gone implements transport.Wire.
func (w *wire) Gone(rank int) error {
	m := &w.all[rank]
	m.Peer.ensureLink()
	if m.Peer.gone == errLeft { //nolint:errorlint // this very value, which names no rank
		return fault.New(fault.PeerGone, "%s has left the job or died", w.team.Who(rank))
	}
	if m.Peer.gone != nil {
		return fmt.Errorf("%s: %w", w.team.Who(rank), m.Peer.gone)
	}
	if m.freed {
		return fault.New(fault.Mismatch, "%s freed the communicator without joining the collective", w.team.Who(rank))
	}
	return nil
}

func (p *Peer) onTeamEager(f *link.Frame, payload []byte) error {
	e := p.engine
	if f.Length > longestTeamMessage {
		return ErrGarbled
	}
	r := e.newRequest(controlReceive, "", e.contexts.find(f.Context))
	r.peer, r.rank, r.length = p, int(f.Source), int(f.Length)
	p.arriving = r
	if r.comm != nil {
		r.buf = e.buffers.get(r.length)
		r.target = r.buf
	}
	closed := r.comm == nil && f.Tag == query
	err := p.onMore(payload)
	if closed {
		p.sendControl(link.Frame{Kind: teamClosed, Context: f.Context})
	}
	return err
}

// hear hands the team the message that r has collected.
func (c *Comm) hear(r *request) error {
	if c.team == nil {
		if c.early = append(c.early, r); c.freed {
			c.refuseEarly()
		}
		return nil
	}
	p, from, message := r.peer, r.rank, r.buf
	if r.recycle(); from >= len(c.all) || c.all[from].Peer != p {
		return ErrGarbled
	}
	return c.team.Deliver(from, message)
}

// refuseEarly answers the messages for a team that will never be made, whose senders would wait for it.
func (c *Comm) refuseEarly() {
	for _, r := range c.early {
		r.peer.sendControl(link.Frame{Kind: teamClosed, Context: c.context})
		r.dispose()
	}
	c.early = nil
}

func (p *Peer) onTeamIsClosed(context uint64) {
	for c := range p.engine.contexts.all() {
		for i := range c.all {
			if m := &c.all[i]; m.Peer == p && m.Context == context {
				m.freed = true
			}
		}
	}
}
