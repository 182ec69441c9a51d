package engine

import (
	"context"
	"slices"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/simd"
)

// The collectives on a communicator run one after another, on its coll.Team. The engine queues them, and steps the first.

// Collective makes a call and waits for it. One with a bad argument only takes its turn, and then fails.
func (c *Comm) Collective(op string, call *coll.Call) (failure *fault.Failure) {
	if observe.On() && !call.Quiet {
		return c.observedCollective(op, call)
	}
	e := c.engine
	e.mu.Lock()
	returned := false
	defer func() {
		// The operator of any pending call may panic. The caller then has its buffers back, so this call must fail too.
		if !returned && c.team != nil {
			c.team.FailForPanic()
		}
		e.mu.Unlock()
	}()
	e.progressNowAndThen()
	if !c.ready() {
		failure = c.Failure(op, c.unready())
	} else if err := c.team.Prepare(call); err != nil || !c.calls.empty() {
		_, failure = e.finish(c.queueCall(op, call, err))
	} else if !c.team.Start(call, e.cpu.spins()/2) {
		failure = c.awaitCall(op)
	}
	returned = true
	return failure
}

// awaitCall waits for the call that the team has started. It is Engine.spin without a request, which most calls never need.
func (c *Comm) awaitCall(op string) *fault.Failure {
	e, t, turns := c.engine, c.team, 0
	for spins, moves := e.cpu.spins()/2, t.Moves(); !t.Step(false); spins-- {
		if t.Moves() != moves {
			spins, moves = e.cpu.spins(), t.Moves()
		}
		if spins <= 0 && turns < quickTurns && e.inUse == 0 && e.mayPassTurn() {
			e.noteOtherWait()
			e.passTurn()
			turns++
			continue
		}
		if spins <= 0 || e.othersWait() {
			r := c.newCall(op)
			c.pushCall(r)
			e.waitSlow(context.Background(), r.handle())
			_, failure := r.take()
			return failure
		}
		if spins%8 == 0 || t.UsesMessages() {
			e.progress(nil)
		}
		simd.Pause()
	}
	if culprit, err := t.Err(); err != nil {
		r := c.newCall(op)
		r.completeCall(culprit, err)
		_, failure := r.take()
		return failure
	}
	e.moves++
	return nil
}

// Icollective starts a call. See Collective.
func (c *Comm) Icollective(op string, call *coll.Call) Request {
	if observe.On() && !call.Quiet {
		return c.observedIcollective(op, call)
	}
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	if !c.ready() {
		r := c.newCall(op)
		r.complete(c.unready())
		return r.handle()
	}
	return c.queueCall(op, call, c.team.Prepare(call)).handle()
}

func (c *Comm) newCall(op string) *request {
	r := c.engine.newRequest(collective, op, c)
	r.rank = sentinel.Undefined
	return r
}

// queueCall starts a prepared call when its turn comes.
func (c *Comm) queueCall(op string, call *coll.Call, refusal error) *request {
	r := c.newCall(op)
	if r.call == nil {
		r.call = new(coll.Call)
	}
	*r.call, r.err = *call, refusal
	if c.pushCall(r); c.calls.first == r {
		c.startCalls()
		c.advance(false)
	}
	return r
}

func (c *Comm) pushCall(r *request) {
	e := c.engine
	r.moveTo(callQueued)
	if !c.collecting {
		c.collecting, e.collecting = true, append(e.collecting, c)
	}
	e.wakeDriver()
}

// startCalls starts the first call in the queue, and the next for as long as they are done at once.
func (c *Comm) startCalls() {
	for r := c.calls.first; r != nil; r = c.calls.first {
		finished := c.team.Start(r.call, 0)
		if *r.call = (coll.Call{}); !finished {
			return
		}
		r.complete(nil)
	}
}

// advance steps c's collectives as far as they go. See coll.Team.Step for careful.
func (c *Comm) advance(careful bool) {
	moves := c.team.Moves()
	for !c.calls.empty() && c.team.Step(careful) {
		c.calls.first.completeCall(c.team.Err())
		c.startCalls()
	}
	if c.team.Moves() != moves {
		c.engine.moves++
		if !c.calls.empty() {
			c.engine.wakeDriver()
		}
	}
}

// completeCall takes the outcome of the team's call, in which a member may be to blame.
func (r *request) completeCall(culprit int, err error) {
	if r.err != nil || err == nil {
		r.complete(nil) // a refusal says more than what followed from it
		return
	}
	if c := r.comm; uint(culprit) < uint(len(c.all)) {
		r.peer = c.all[culprit].Peer
		if rank := slices.IndexFunc(c.members, func(m member) bool { return m.Peer == r.peer }); rank >= 0 {
			r.rank = rank
		}
	}
	r.complete(err)
}

func (e *Engine) advanceCollectives(careful bool) {
	for _, c := range e.collecting {
		c.advance(careful)
	}
	e.collecting = slices.DeleteFunc(e.collecting, func(c *Comm) bool {
		c.collecting = !c.calls.empty()
		return !c.collecting
	})
}

// arguments are those of a pending collective.
func (r *request) arguments() *coll.Call {
	if r.comm.calls.first == r {
		return r.comm.team.Current()
	}
	return r.call
}

// Scratch returns n bytes on the heap that are the caller's for the length of one blocking collective on c.
// It needs no lock, since callers order those themselves.
func (c *Comm) Scratch(n int) []byte {
	if c == &c.engine.null { // which goroutines share without knowing it
		return make([]byte, n)
	}
	if len(c.scratch) < n {
		c.scratch = make([]byte, max(n, smallestBuffer))
	}
	return c.scratch[:n]
}
