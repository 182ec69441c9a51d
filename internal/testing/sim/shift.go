package sim

import (
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A shift has each rank of a group send to the next and receive from the one before, in one Sendrecv.
type shift struct {
	on       *planned
	messages []*message // by the rank of the sender
	replaces bool       // one buffer serves both
}

func (s *simulation) planShift(st *strand, c *planned) {
	if c.isInter() {
		return
	}
	sh, n, group := &shift{on: c, replaces: s.chance(0.3)}, s.pickLength(), c.sides[0]
	for rank, from := range group {
		sh.messages = append(sh.messages, &message{from: from, to: group[(rank+1)%len(group)], bytes: s.newBytes(n)})
	}
	st.steps = append(st.steps, sh)
}

func (sh *shift) run(a *actor) {
	c := a.comm(sh.on)
	if c == nil {
		return
	}
	mine, due := sh.messages[c.Rank()], sh.messages[(c.Rank()+c.Size()-1)%c.Size()]
	r := &receive{source: due.from, room: len(due.bytes)}
	sending, out := a.sendOf(sh.on, mine)
	o, in := a.receiveOf(sh.on, r)
	o.name, o.kind, o.needs, o.buffers = sending.name+" and "+o.name, protocol, []int{mine.to, due.from}, append(o.buffers, sending.buffers...)
	if out.Synchronous = false; sh.replaces {
		out.Buf = in.Buf[:copy(in.Buf, out.Buf)]
	}
	a.call(o, func() (engine.Status, *fault.Failure) { return c.Sendrecv(out, in) })
	if r.succeeded() && !r.got(due) {
		a.sim.failf("on rank %d, %s has received wrong bytes", a.number, o.name)
	}
}
