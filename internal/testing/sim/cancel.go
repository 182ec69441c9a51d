package sim

import (
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A cancelRace is a send that is canceled while its receiver may be matching it. Exactly one of the two must win.
// The sender then says which, in a second message.
type cancelRace struct {
	on      *planned
	message *message
}

// verdictTag is used for nothing else. Each raced message has a tag of its own, above it.
const verdictTag = 7

func (s *simulation) planCancelRace(st *strand, c *planned) {
	if m := s.newMessage(c); m.from != m.to {
		m.tag = verdictTag + 1 + len(st.steps)
		st.steps = append(st.steps, &cancelRace{c, m})
	}
}

func (race *cancelRace) run(a *actor) {
	switch a.number {
	case race.message.from:
		race.send(a)
	case race.message.to:
		race.receive(a)
	}
}

func (race *cancelRace) send(a *actor) {
	c, m, verdict := a.comm(race.on), race.message, []byte{0}
	o, t := a.sendOf(race.on, m)
	o.mayFail = engine.ErrCanceledByCaller
	o.done = func(_ engine.Status, err error) {
		if err == nil {
			verdict[0] = 1
		}
	}
	a.start(o, func() engine.Request { return c.Isend(t) })
	for a.sim.chance(0.5) {
		a.engine.Advance(nil, false)
	}
	a.sim.logf("cancels it")
	o.request.CancelSend()
	if a.wait(o); !a.gaveUp {
		o, t = a.sendOf(race.on, &message{to: m.to, tag: verdictTag, bytes: verdict})
		a.call(o, func() (engine.Status, *fault.Failure) { return engine.Status{}, c.Send(t) })
	}
}

func (race *cancelRace) receive(a *actor) {
	c, m := a.comm(race.on), race.message
	raced, verdict := &receive{source: m.from, tag: m.tag, room: len(m.bytes)}, &receive{source: m.from, tag: verdictTag, room: 1}
	var racing *op
	post := func() {
		var t *engine.Transfer
		racing, t = a.receiveOf(race.on, raced)
		a.start(racing, func() engine.Request { return c.Irecv(t) })
	}
	if a.sim.chance(0.7) {
		post()
	}
	o, t := a.receiveOf(race.on, verdict)
	a.start(o, func() engine.Request { return c.Irecv(t) })
	if a.wait(o); !verdict.succeeded() {
		return
	}
	if racing == nil {
		post()
	}
	sent := verdict.bytes[0] == 1
	if !sent {
		if racing.mayFail = fault.PeerGone; racing.request.Cancel() { // the sender may have left
			racing.mayFail = engine.ErrCanceledByCaller
		}
	}
	if a.wait(racing); raced.succeeded() && (!sent || !raced.got(m)) {
		a.sim.failf("on %v, rank %d has received a message that was canceled, or with wrong bytes", race.on, a.number)
	}
}
