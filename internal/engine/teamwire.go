package engine

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
)

// A wire is a communicator as its team sees it: the way to members whose slot tables it cannot read.
// A team bounds its own messages, so they are always eager, and stay outside the budget for unexpected ones.
type wire Comm

const (
	query = 1 // as the Tag of a teamMessage, it asks for a teamClosed frame if the communicator has been freed
	// longestTeamMessage leaves room for a piece of one large element.
	longestTeamMessage = 1 << 30
)

// Send implements transport.Wire.
func (w *wire) Send(to int, isQuery bool, head, body []byte) {
	m := &w.all[to]
	r := w.engine.newRequest(teamSend, "", (*Comm)(w))
	r.length = len(head) + len(body)
	r.buf = w.engine.buffers.get(r.length)
	copy(r.buf[copy(r.buf, head):], body)
	r.frame = link.Frame{Kind: teamMessage, Source: uint16(w.index), Length: uint32(r.length), Context: m.Context}
	if isQuery {
		r.frame.Tag = query
	}
	w.unsent++
	m.Peer.enqueue(r, eagerQueued)
}

// Flushed implements transport.Wire.
func (w *wire) Flushed() bool { return w.unsent == 0 }

// Recycle implements transport.Wire.
func (w *wire) Recycle(message []byte) { w.engine.buffers.put(message) }

// Gone implements transport.Wire.
func (w *wire) Gone(index int) error {
	m := &w.all[index]
	m.Peer.ensureLink()
	switch gone := m.Peer.gone; {
	case gone == errLeft: //nolint:errorlint // this very value, which names no rank
		return fault.New(fault.PeerGone, "%s has left the job or died", w.team.Who(index))
	case gone != nil:
		return fmt.Errorf("%s: %w", w.team.Who(index), gone)
	case m.freed:
		return fault.New(fault.Mismatch, "%s freed the communicator without joining the collective", w.team.Who(index))
	default:
		return nil
	}
}

func (p *Peer) onTeamMessage(f *link.Frame, payload []byte) error {
	e := p.engine
	if f.Length > longestTeamMessage {
		return ErrGarbled
	}
	c, closed := e.contexts.find(f.Context), link.Frame{Kind: teamClosed, Context: f.Context}
	r, isQuery := e.newRequest(controlReceive, "", c), f.Tag == query
	if r.peer, r.rank, r.length = p, int(f.Source), int(f.Length); c != nil {
		r.role, r.buf = teamReceive, e.buffers.get(r.length)
		r.kept = r.length
	}
	r.moveTo(eagerReceiving)
	err := p.onEagerMore(payload)
	if c == nil && isQuery {
		p.sendControl(closed, 0)
	}
	return err
}

// A receivedMessage is a whole message for a team, in a buffer from Engine.buffers.
type receivedMessage struct {
	peer  *Peer
	index int // that the peer claims to have
	bytes []byte
}

func (r *request) completeTeamMessage() error {
	c, m := r.comm, receivedMessage{r.peer, r.rank, r.buf}
	r.buf = nil
	r.complete(nil)
	if c.team != nil {
		return c.deliverToTeam(m)
	}
	if c.early = append(c.early, m); c.freed {
		c.refuseEarly()
	}
	return nil
}

func (c *Comm) deliverToTeam(m receivedMessage) error {
	if m.index >= len(c.all) || c.all[m.index].Peer != m.peer {
		c.engine.buffers.put(m.bytes)
		return ErrGarbled
	}
	return c.team.Deliver(m.index, m.bytes)
}

// deliverEarly hands a new team the messages that came while its communicator was pending.
func (c *Comm) deliverEarly() {
	for _, m := range c.early {
		if c.deliverToTeam(m) != nil {
			m.peer.markFailed(ErrGarbled)
		}
	}
	c.early = nil
}

// refuseEarly answers the messages for a team that will never be made, whose senders would wait for it.
func (c *Comm) refuseEarly() {
	for _, m := range c.early {
		m.peer.sendControl(link.Frame{Kind: teamClosed, Context: c.context}, 0)
		c.engine.buffers.put(m.bytes)
	}
	c.early = nil
}

// onTeamClosed notes that p has freed the communicator for which it had this context.
func (p *Peer) onTeamClosed(context uint64) {
	for c := range p.engine.contexts.all() {
		for i := range c.all {
			if m := &c.all[i]; m.Peer == p && m.Context == context {
				m.freed = true
			}
		}
	}
}
