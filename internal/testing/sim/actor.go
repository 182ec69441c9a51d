package sim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// An actor is one rank's goroutine in one strand.
//
// After an error it gives up, as a fault-tolerant program would: it starts nothing more, waits for what it has started, and frees all.
type actor struct {
	*rank
	name    string
	held    []held // its communicators, oldest first
	open    []*op  // started, and not yet waited for
	awaited []*op  // the call that it is in returns when one of these is done
	gaveUp  bool
	failed  []*planned // on which a collective of its own has failed
	ended   bool
	spent   [][]byte // buffers whose calls have ended
}

type held struct {
	*planned
	comm *engine.Comm
}

// An op is one call, and what the simulation knows of it.
type op struct {
	name    string
	on      *planned
	kind    opKind
	needs   []int // ranks of the world
	mayFail error // even with no fault

	request   engine.Request // zero if the call blocks
	hasStatus bool
	buffers   []buffer
	done      func(engine.Status, error)
}

// An opKind says how the failure of another rank bears on a call. See waits.go.
type opKind int

const (
	withPeer   opKind = iota // needs one rank
	wildcard                 // needs any one
	collective               // needs all
	protocol                 // is several calls in a row
)

// main makes the root of each strand, and runs the strands.
func (r *rank) main() {
	s := r.sim
	for i := range s.plan.strands {
		r.actors = append(r.actors, &actor{rank: r, name: fmt.Sprint("strand", i)})
	}
	for i, st := range s.plan.strands {
		a := r.actors[i]
		if a.gaveUp = a.gaveUp || r.actors[0].gaveUp; s.severalJobs {
			if i > 0 && s.chance(0.7) {
				s.block(func() bool { return r.actors[0].ended })
			}
			a.openRoot(st)
		} else if !a.gaveUp {
			(&dup{s.plan.world, st.root, false}).runOn(a, r.world)
		}
		r.spawn(a.name, func() { a.run(st) })
	}
}

func (a *actor) run(st *strand) {
	for _, step := range st.steps {
		if !a.gaveUp {
			a.sim.mayPreempt()
			step.run(a)
		}
	}
	a.wait(a.open...)
	for len(a.held) > 0 {
		a.free(a.held[0].planned)
	}
	a.ended = true
	a.sim.logf("has ended")
	if !a.left && !slices.ContainsFunc(a.actors, func(other *actor) bool { return !other.ended }) {
		a.leaveOrIdle()
	}
}

// leaveOrIdle is for a rank whose program has ended. One that leaves shows that its completed calls need nothing more from it.
func (r *rank) leaveOrIdle() {
	s := r.sim
	if !s.faulted && !s.severalJobs && s.chance(0.3) { // to another job with no link, it would seem to have died
		s.logf("leaves")
		r.leave()
		return
	}
	var idling engine.Request
	idling, r.endIdling = r.engine.Self().Promise("Idle")
	_, _ = idling.Wait(context.Background())
}

func (s *simulation) endIdling() {
	for _, r := range s.ranks {
		if r.endIdling != nil {
			r.spawn("ender", r.endIdling)
		}
	}
}

// comm returns nil if the actor is no member.
func (a *actor) comm(c *planned) *engine.Comm {
	if i := slices.IndexFunc(a.held, func(h held) bool { return h.planned == c }); i >= 0 {
		return a.held[i].comm
	}
	return nil
}

func (r *rank) heldComms() (all []held) {
	for _, a := range r.actors {
		all = append(all, a.held...)
	}
	return all
}

func (a *actor) free(c *planned) {
	a.sim.logf("frees %v", c)
	comm := a.comm(c)
	a.held = slices.DeleteFunc(a.held, func(h held) bool { return h.planned == c })
	if failure := comm.Free(); failure != nil && !a.left {
		a.sim.failf("rank %d cannot free %v: %v", a.number, c, failure.Err)
	}
}

// call makes a blocking call.
func (a *actor) call(o *op, f func() (engine.Status, *fault.Failure)) {
	a.sim.logf("calls %s on %v", o.name, o.on)
	a.awaited = []*op{o}
	status, failure := f()
	a.settle(o, status, failure)
}

// start makes a nonblocking call.
func (a *actor) start(o *op, f func() engine.Request) {
	a.sim.logf("starts %s on %v", o.name, o.on)
	o.request, a.open = f(), append(a.open, o)
	a.sim.mayPreempt()
}

// wait waits for those of the ops that are open, in one of the ways that a program can.
func (a *actor) wait(ops ...*op) {
	s := a.sim
	for ops = slices.Clone(ops); ; {
		if ops = slices.DeleteFunc(ops, func(o *op) bool { return !slices.Contains(a.open, o) }); len(ops) == 0 {
			return
		}
		some := ops[:min(len(ops), 8)]
		o, requests := pick(s, some...), make([]engine.Request, len(some))
		for i, o := range some {
			requests[i] = o.request
		}
		a.awaited = some
		switch s.random.IntN(6) {
		case 0:
			s.logf("tests %s", o.name)
			if status, done, failure := o.request.Test(); done {
				a.settle(o, status, failure)
			}
		case 1:
			s.logf("waits for any of %d", len(some))
			i, status, failure := a.engine.WaitAny(requests)
			a.settle(some[i], status, failure)
		case 2:
			s.logf("advances until one of %d is done", len(some))
			if a.engine.Advance(requests, true); s.chance(0.3) {
				a.engine.Drain()
			}
		case 3:
			a.waitAll(o)
		default:
			s.logf("waits for %s", o.name)
			a.awaited = []*op{o}
			status, failure := o.request.Wait(context.Background())
			a.settle(o, status, failure)
		}
	}
}

// waitAll is WaitAll for o, if its status is not needed, since WaitAll gives none.
func (a *actor) waitAll(o *op) {
	if !o.hasStatus {
		a.sim.logf("waits for all of %s", o.name)
		a.awaited = []*op{o}
		a.settle(o, engine.Status{}, a.engine.WaitAll([]engine.Request{{}, o.request}))
	}
}

// faultErrors are the classes that a fault can cause. A member that cannot make a communicator gives the others a mismatch.
var faultErrors = []error{fault.PeerGone, fault.Canceled, fault.NoMemory, fault.Mismatch}

// settle takes the outcome of a call.
func (a *actor) settle(o *op, status engine.Status, failure *fault.Failure) {
	s := a.sim
	s.lastEnd = s.turns
	a.awaited, a.open = nil, slices.DeleteFunc(a.open, func(other *op) bool { return other == o })
	var err error
	if failure == nil {
		s.logf("%s is done: %+v", o.name, status)
	} else {
		err = failure.Err
		s.logf("%s fails: %v", o.name, err)
	}
	if err != nil && (o.mayFail == nil || !errors.Is(err, o.mayFail)) {
		if !a.left && (!s.faulted || !slices.ContainsFunc(faultErrors, func(class error) bool { return errors.Is(err, class) })) {
			s.failf("on rank %d, %s on %v fails for no such reason: %v", a.number, o.name, o.on, err)
		}
		if a.gaveUp = true; o.kind == collective {
			o.on.failed, a.failed = true, append(a.failed, o.on)
		}
	}
	if o.done != nil {
		o.done(status, err)
	}
	for _, b := range o.buffers {
		a.release(b)
	}
}

// A buffer is private, or from Engine.Alloc.
type buffer struct {
	bytes  []byte
	shared bool
	mapped bool // private, and outside Go's heap
}

const unwritten, poison = 0xaa, 0xdd

// newBuffer returns n bytes for o, which start as those of contents, if any.
func (a *actor) newBuffer(o *op, n int, contents []byte) []byte {
	var b buffer
	if n > 0 && a.sim.chance(0.3) {
		b.bytes, _ = a.engine.Alloc(elem.Byte, n) // after a fault there may be none
	}
	switch {
	case b.bytes != nil:
		b.shared = true
	case a.sim.chance(0.35):
		b.bytes, b.mapped = a.sim.mappedBytes(n), true
	default:
		b.bytes = make([]byte, n)
	}
	fill(b.bytes[copy(b.bytes, contents):], unwritten)
	o.buffers = append(o.buffers, b)
	return b.bytes
}

// release spoils a buffer whose call has ended, so that a late read gives wrong data, and a late write shows.
func (a *actor) release(b buffer) {
	if fill(b.bytes, poison); !b.shared {
		a.spent = append(a.spent, b.bytes)
	} else if err := a.engine.Free(b.bytes); err != nil {
		a.sim.failf("rank %d cannot free a buffer whose call has ended: %v", a.number, err)
	}
}

func (s *simulation) checkBuffers() {
	for _, r := range s.ranks {
		for _, a := range r.actors {
			if slices.ContainsFunc(a.spent, func(b []byte) bool { return !isAll(b, poison) }) {
				s.failf("a buffer of rank %d was written after its call had ended", r.number)
			}
		}
	}
}

func fill(b []byte, with byte) {
	if len(b) > 0 {
		b[0] = with
	}
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

func isAll(b []byte, value byte) bool { return bytes.Count(b, []byte{value}) == len(b) }
