package sim

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// An exchange is some messages on one communicator, and a receive for each.
type exchange struct {
	on       *planned
	messages []*message // in the order of their sends
	receives []*receive // in the order that they are posted
	// In order, each message is sent and received before the next, so any call may block. Otherwise
	// every send is started before any call blocks, and the receives come in any order, with any wildcards.
	inOrder bool
	failed  bool // some call of it has
}

type message struct {
	from, to, tag int // ranks of the world
	bytes         []byte
	sent          bool // its send has succeeded
	received      bool // for the check
}

type receive struct {
	at, source, tag int // source is a rank of the world, or AnySource
	room            int

	status engine.Status
	bytes  []byte
	ended  bool
	err    error
	lost   bool // it failed before the ranks began to revoke, and for a death alone
}

func (s *simulation) pickLength() int {
	if s.realRings && s.chance(0.1) {
		return s.random.IntN(100 << 10)
	}
	return pick(s, 0, 1, 8, 8, s.random.IntN(64), s.random.IntN(300), s.random.IntN(1200))
}

func (s *simulation) newMessage(c *planned) *message {
	from := pick(s, c.members()...)
	_, others := c.groups(from)
	return &message{from: from, to: pick(s, others...), tag: s.random.IntN(3), bytes: s.newBytes(s.pickLength())}
}

func (s *simulation) planExchange(st *strand, c *planned) {
	x := &exchange{on: c, inOrder: s.chance(0.5)}
	for range 1 + s.random.IntN(pick(s, 3, 12)) {
		x.messages = append(x.messages, s.newMessage(c))
	}
	if first := x.messages[0]; s.realRings && s.chance(0.02) { // more than a real ring holds
		for range 40 {
			x.messages = append(x.messages, &message{from: first.from, to: first.to, tag: first.tag, bytes: s.newBytes(900)})
		}
	}
	// All receives have the same wildcards, or one could take the only message that fits another.
	anySource, anyTag, longest := !x.inOrder && s.chance(0.5), s.chance(0.3), 0
	for _, m := range x.messages {
		longest = max(longest, len(m.bytes))
	}
	for _, m := range x.messages {
		r := &receive{at: m.to, source: m.from, tag: m.tag, room: pick(s, longest, longest, longest, len(m.bytes), len(m.bytes)/2)}
		if anySource {
			r.source = sentinel.AnySource
		}
		if anyTag || x.inOrder && s.chance(0.3) {
			r.tag = sentinel.AnyTag
		}
		x.receives = append(x.receives, r)
	}
	if !x.inOrder {
		s.random.Shuffle(len(x.receives), func(i, j int) { x.receives[i], x.receives[j] = x.receives[j], x.receives[i] })
	}
	if st.steps, s.plan.exchanges = append(st.steps, x), append(s.plan.exchanges, x); anySource { // or it would take a later step's message
		st.steps = append(st.steps, &collectiveCall{on: c, kind: coll.Barrier, unit: 1})
	}
}

func (x *exchange) run(a *actor) {
	if a.comm(x.on) == nil {
		return
	}
	s, before := a.sim, len(a.open)
	for sent, posted := 0, 0; sent+posted < 2*len(x.messages) && !a.gaveUp; {
		allSent := sent == len(x.messages)
		if !allSent && (posted == len(x.receives) || x.inOrder && sent == posted || !x.inOrder && s.chance(0.6)) {
			if m := x.messages[sent]; m.from == a.number {
				a.send(x, m, x.inOrder && m.to != a.number && s.chance(0.5))
			}
			sent++
		} else {
			if r := x.receives[posted]; r.at == a.number {
				a.receive(x, r, (x.inOrder || allSent) && s.chance(0.6))
			}
			posted++
		}
	}
	a.wait(a.open[before:]...)
}

// sendOf returns a send of m, of either mode.
func (a *actor) sendOf(c *planned, m *message) (*op, *engine.Transfer) {
	_, others := c.groups(a.number)
	o := &op{on: c, kind: withPeer, needs: []int{m.to}}
	t := &engine.Transfer{Op: "Send", Buf: a.newBuffer(o, len(m.bytes), m.bytes), Elem: elem.Byte, Rank: slices.Index(others, m.to), Tag: m.tag}
	if a.sim.chance(0.25) {
		t.Op, t.Synchronous = "Ssend", true
	}
	o.name = fmt.Sprintf("%s(%d bytes to rank %d, tag %d)", t.Op, len(m.bytes), m.to, m.tag)
	return o, t
}

var byteType = datatype.Basic(datatype.Raw, 1, 1).Compile()

// mayUseDatatype gives o's buffer, if it is mapped, to the engine as C gives a buffer with gaps.
func (o *op) mayUseDatatype(t *engine.Transfer) {
	if o.buffers[0].mapped {
		t.Buf, t.Gapped = nil, byteType.Buffer(reflect.ValueOf(t.Buf).Pointer(), len(t.Buf))
	}
}

func (a *actor) send(x *exchange, m *message, blocking bool) {
	c := a.comm(x.on)
	o, t := a.sendOf(x.on, m)
	o.mayUseDatatype(t)
	o.done = func(_ engine.Status, err error) { m.sent, x.failed = err == nil, x.failed || err != nil }
	if blocking {
		a.call(o, func() (engine.Status, *fault.Failure) { return engine.Status{}, c.Send(t) })
	} else {
		a.start(o, func() engine.Request { return c.Isend(t) })
	}
}

// receiveOf returns a call with r's pattern, whose outcome goes to r.
func (a *actor) receiveOf(c *planned, r *receive) (*op, *engine.Transfer) {
	_, others := c.groups(a.number)
	o := &op{name: fmt.Sprintf("Recv(%d bytes from rank %d, tag %d)", r.room, r.source, r.tag), on: c, kind: wildcard, needs: others, mayFail: fault.Truncated, hasStatus: true}
	t := &engine.Transfer{Op: "Recv", Buf: a.newBuffer(o, r.room, nil), Elem: elem.Byte, Rank: r.source, Tag: r.tag}
	if r.source != sentinel.AnySource {
		o.kind, o.needs, t.Rank = withPeer, []int{r.source}, slices.Index(others, r.source)
	}
	buf := t.Buf
	o.done = func(status engine.Status, err error) {
		if r.ended, r.status, r.err, r.lost = true, status, err, a.sim.onlyDeaths; r.succeeded() {
			r.status.Source, r.bytes = others[status.Source], slices.Clone(buf[:status.Count])
		}
		if (err == nil || errors.Is(err, engine.ErrCanceledByCaller)) && !isAll(buf[status.Count:], unwritten) {
			a.sim.failf("on rank %d, %s has written past its message", a.number, o.name)
		}
	}
	return o, t
}

func (r *receive) succeeded() bool {
	return r.ended && (r.err == nil || errors.Is(r.err, fault.Truncated))
}

func (a *actor) receive(x *exchange, r *receive, blocking bool) {
	s, c := a.sim, a.comm(x.on)
	if s.chance(0.1) && !a.postAndCancel(x.on, r) {
		return
	}
	o, t := a.receiveOf(x.on, r)
	o.mayUseDatatype(t)
	switch {
	case blocking && s.chance(0.3):
		a.probeAndReceive(c, o, t, r)
	case blocking:
		a.call(o, func() (engine.Status, *fault.Failure) {
			_, status, failure := c.Recv(t)
			return status, failure
		})
	default:
		a.start(o, func() engine.Request { return c.Irecv(t) })
	}
}

// postAndCancel reports whether the receive is still to be made. If a message was quicker than the cancel, it has been.
func (a *actor) postAndCancel(c *planned, r *receive) (canceled bool) {
	o, t := a.receiveOf(c, r)
	a.start(o, func() engine.Request { return a.comm(c).Irecv(t) })
	a.engine.Advance(nil, false)
	if canceled = o.request.Cancel(); canceled {
		o.mayFail = engine.ErrCanceledByCaller
		if a.wait(o); r.succeeded() {
			a.sim.failf("on rank %d, %s has succeeded after its cancel did", a.number, o.name)
		}
		r.ended = false
	}
	return canceled
}

// probeAndReceive receives what a probe finds, with or without reserving it.
func (a *actor) probeAndReceive(c *engine.Comm, o *op, t *engine.Transfer, r *receive) {
	probe := engine.Transfer{Op: "Probe", Elem: elem.Byte, Rank: t.Rank, Tag: t.Tag, Reserves: a.sim.chance(0.5)}
	var found engine.Message
	probing := &op{name: "a probe for " + o.name, on: o.on, kind: o.kind, needs: o.needs}
	var probeErr *fault.Failure
	a.call(probing, func() (engine.Status, *fault.Failure) {
		var ok bool
		if found, ok, probeErr = c.Probe(&probe, false); !ok && probeErr == nil {
			found, _, probeErr = c.Probe(&probe, true)
		}
		return found.Status, probeErr
	})
	if probeErr != nil {
		a.settle(o, engine.Status{}, probeErr)
		return
	}
	_, others := o.on.groups(a.number)
	o.kind, o.needs, t.Rank, t.Tag = withPeer, others[found.Source:][:1], found.Source, found.Tag
	a.sim.mayPreempt()
	if probe.Reserves {
		a.start(o, func() engine.Request { return found.Irecv(t) })
	} else {
		a.start(o, func() engine.Request { return c.Irecv(t) })
	}
	if a.wait(o); r.succeeded() && r.status.Count != min(found.Count, r.room) {
		a.sim.failf("on rank %d, a probe found %d bytes, and %s got %d", a.number, found.Count, o.name, r.status.Count)
	}
}

// checkMessages holds each receive, in the order of posting, to MPI's rule: it gets the first message of its source that fits
// and that no earlier receive got. After an error, in which messages may have been lost, it can be a later one.
func (s *simulation) checkMessages() {
	for _, x := range s.plan.exchanges {
		lossy := x.failed || slices.ContainsFunc(x.receives, func(r *receive) bool { return !r.succeeded() })
		for i, r := range x.receives {
			if r.succeeded() {
				s.checkReceive(x, r, lossy)
			} else if r.ended && r.lost && x.inOrder && x.messages[i].sent {
				s.failf("on %v, rank %d has completed a send that rank %d cannot receive: %v", x.on, r.source, r.at, r.err)
			}
		}
	}
}

func (s *simulation) checkReceive(x *exchange, r *receive, lossy bool) {
	for _, m := range x.messages {
		if m.received || m.to != r.at || m.from != r.status.Source || r.tag != sentinel.AnyTag && m.tag != r.tag {
			continue
		}
		if r.got(m) {
			m.received = true
			return
		}
		if !lossy {
			break
		}
	}
	s.failf("on %v, rank %d's receive from rank %d with tag %d got %+v, and not the message that was due, or not its bytes", x.on, r.at, r.source, r.tag, r.status)
}

// got reports whether r has received m.
func (r *receive) got(m *message) bool {
	return (r.source == sentinel.AnySource || r.source == m.from) && r.status.Source == m.from && r.status.Tag == m.tag &&
		(r.err != nil) == (len(m.bytes) > r.room) && bytes.Equal(r.bytes, m.bytes[:min(len(m.bytes), r.room)])
}
