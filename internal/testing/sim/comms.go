package sim

import (
	"context"
	"slices"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func (s *simulation) planCreation(st *strand, parent *planned) {
	add := func(first, second []int) *planned {
		st.live = append(st.live, s.newPlanned(first, second))
		return st.live[len(st.live)-1]
	}
	shuffled := slices.Clone(parent.sides[0])
	s.random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	at := 1 + s.random.IntN(len(shuffled))
	switch how := s.random.IntN(4); {
	case parent.isInter() && how < 2:
		st.steps = append(st.steps, &merge{parent, add(parent.members(), nil)})
	case parent.isInter() || how == 0:
		st.steps = append(st.steps, &dup{parent, add(parent.sides[0], parent.sides[1]), s.chance(0.5)})
	case how == 1:
		st.steps = append(st.steps, &createGroup{parent, add(shuffled[:at], nil)})
	case how == 2 || at == len(shuffled):
		st.steps = append(st.steps, &split{parent, []*planned{add(shuffled[:at], nil)}})
	default:
		halves := []*planned{add(shuffled[:at], nil), add(shuffled[at:], nil)}
		st.steps = append(st.steps, &split{parent, halves}, &createInter{parent, halves, add(shuffled[:at], shuffled[at:])})
	}
}

// create makes a blocking call that gives this rank the communicator want, or none if that is nil.
func (a *actor) create(o *op, want *planned, f func() (*engine.Comm, *fault.Failure)) {
	a.call(o, func() (engine.Status, *fault.Failure) {
		c, failure := f()
		switch s := a.sim; {
		case failure != nil:
			s.plan.creationFailed = true
		case (c == nil) != (want == nil):
			s.failf("on rank %d, %s gives a communicator: %v", a.number, o.name, c != nil)
		case c != nil:
			own, others := want.groups(a.number)
			if a.held = append(a.held, held{want, c}); c.Rank() != slices.Index(own, a.number) || c.Size() != len(own) || c.Others() != len(others) {
				s.failf("on rank %d, %v has rank %d of %d, and %d others", a.number, want, c.Rank(), c.Size(), c.Others())
			}
		}
		return engine.Status{}, failure
	})
}

func creationOp(name string, parent *planned) *op {
	return &op{name: name, on: parent, kind: collective, needs: parent.members()}
}

// openRoot stands for Connect and Accept, whose sockets are not simulated: the plan has told every rank the addresses.
func (a *actor) openRoot(st *strand) {
	pending := st.pending[a.number]
	if a.gaveUp {
		a.sim.plan.creationFailed = true
		pending.Abandon(fault.Canceled)
		return
	}
	var members []engine.Member
	for number, p := range a.peers {
		members = append(members, engine.Member{Peer: p, Address: st.pending[number].Address})
	}
	a.create(creationOp("Open", st.root), st.root, func() (*engine.Comm, *fault.Failure) {
		c, err := pending.Open(members, 0)
		return c, a.world.Failure("Open", err)
	})
}

type dup struct {
	parent, made *planned
	nonblocking  bool
}

func (d *dup) run(a *actor) {
	if c := a.comm(d.parent); c != nil {
		d.runOn(a, c)
	}
}

func (d *dup) runOn(a *actor, parent *engine.Comm) {
	a.create(creationOp("Dup to "+d.made.name, d.parent), d.made, func() (*engine.Comm, *fault.Failure) {
		if !d.nonblocking {
			return construct.Dup(parent)
		}
		request, finish := construct.Idup(parent)
		_, failure := request.Wait(context.Background())
		a.sim.yield() // other members may use it meanwhile
		return finish(failure)
	})
}

type split struct {
	parent *planned
	made   []*planned // by color
}

func (sp *split) run(a *actor) {
	parent := a.comm(sp.parent)
	if parent == nil {
		return
	}
	var want *planned
	args := construct.SplitArgs{Color: sentinel.Undefined}
	for color, c := range sp.made {
		if key := slices.Index(c.sides[0], a.number); key >= 0 {
			want, args.Color, args.Key = c, color, key
		}
	}
	a.create(creationOp("Split", sp.parent), want, func() (*engine.Comm, *fault.Failure) { return construct.Split(parent, "Split", args) })
}

type merge struct{ parent, made *planned }

func (m *merge) run(a *actor) {
	if parent := a.comm(m.parent); parent != nil {
		high := slices.Contains(m.parent.sides[1], a.number)
		a.create(creationOp("Merge to "+m.made.name, m.parent), m.made, func() (*engine.Comm, *fault.Failure) { return construct.Merge(parent, high) })
	}
}

type createGroup struct{ parent, made *planned }

func (cg *createGroup) run(a *actor) {
	parent := a.comm(cg.parent)
	if !slices.Contains(cg.made.sides[0], a.number) {
		return
	}
	var ranks []int
	for _, member := range cg.made.sides[0] {
		ranks = append(ranks, slices.Index(cg.parent.sides[0], member))
	}
	o := &op{name: "CreateGroup to " + cg.made.name, on: cg.parent, kind: protocol, needs: cg.made.members()}
	a.create(o, cg.made, func() (*engine.Comm, *fault.Failure) {
		return construct.CreateGroup(parent, check.Must(construct.GroupOf(parent).Include(ranks)), 0)
	})
}

type createInter struct {
	bridge *planned
	halves []*planned
	made   *planned
}

func (ci *createInter) run(a *actor) {
	for i, half := range ci.halves {
		if own := a.comm(half); own != nil {
			otherLeader := slices.Index(ci.bridge.sides[0], ci.halves[1-i].sides[0][0])
			o := &op{name: "CreateInter to " + ci.made.name, on: half, kind: protocol, needs: ci.made.members()}
			a.create(o, ci.made, func() (*engine.Comm, *fault.Failure) {
				return construct.CreateInter(own, 0, a.comm(ci.bridge), otherLeader, 1)
			})
		}
	}
}

// planFree frees a communicator. One member may keep it until a new one has been made, and then send a stray message on it. That
// must reach no receive, although the new communicator may have taken the old one's place, and its send must end all the same.
func (s *simulation) planFree(st *strand, c *planned) {
	if c == st.root {
		return
	}
	st.live = slices.DeleteFunc(st.live, func(other *planned) bool { return other == c })
	stray := s.newMessage(c)
	if stray.from == stray.to || s.chance(0.3) {
		st.steps = append(st.steps, &free{on: c, disconnects: s.chance(0.3)})
		return
	}
	keepers, revokes := []int{stray.from}, s.chance(0.15)
	if revokes {
		keepers = append(keepers, stray.to)
	}
	st.steps = append(st.steps, &free{on: c, keepers: keepers})
	if s.chance(0.7) {
		s.planCreation(st, st.root)
	}
	st.steps = append(st.steps, &straySend{c, stray, revokes})
	s.planExchange(st, st.live[len(st.live)-1])
}

type free struct {
	on          *planned
	keepers     []int // ranks of the world that free it later
	disconnects bool
}

func (f *free) run(a *actor) {
	switch c := a.comm(f.on); {
	case c == nil || slices.Contains(f.keepers, a.number):
	case f.disconnects:
		a.call(creationOp("Disconnect", f.on), func() (engine.Status, *fault.Failure) {
			defer func() { a.held = slices.DeleteFunc(a.held, func(h held) bool { return h.comm == c }) }()
			return engine.Status{}, construct.Disconnect(c)
		})
	default:
		a.free(f.on)
	}
}

type straySend struct {
	on      *planned
	message *message
	revokes bool // its receiver has kept the communicator too, and revokes it
}

func (st *straySend) run(a *actor) {
	if a.number == st.message.to && st.revokes {
		a.sim.yield()
		a.revoke(held{st.on, a.comm(st.on)})
		a.free(st.on)
	}
	if a.number != st.message.from {
		return
	}
	c := a.comm(st.on)
	o, t := a.sendOf(st.on, st.message)
	o.mayFail = fault.PeerGone // the receiver may have left
	a.start(o, func() engine.Request { return c.Isend(t) })
	a.free(st.on)
	a.wait(o)
}
