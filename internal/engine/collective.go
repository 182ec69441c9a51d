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
		if !returned {
			c.team.FailForPanic()
		}
		e.mu.Unlock()
	}()
	if e.progressNowAndThen(); !c.ready() {
		failure = c.Failure(op, c.unready())
	} else if err := c.team.Prepare(call); err != nil || c.calls.first != nil {
		_, failure = e.finish(c.queueCall(op, call, err))
	} else if !c.team.Start(call, e.cpu.spins()/2) {
		failure = c.awaitCall(op)
	}
	returned = true
	return failure
}

// awaitCall waits for the call that has been started. Most end within the spin, and need no request.
func (c *Comm) awaitCall(op string) *fault.Failure {
	e := c.engine
	t, turns := c.team, 0
	for spins, moves := e.cpu.spins()/2, t.Moves(); !t.Step(false); spins-- {
		if t.Moves() != moves {
			spins, moves = e.cpu.spins(), t.Moves()
		}
		if spins <= 0 && turns < quickTurns && e.open == 0 && e.mayPassTurn() {
			e.migration.stray(e)
			e.passTurn()
			turns++
			continue
		}
		if spins <= 0 || e.othersWait() {
			r := e.newRequest(collective, op, c)
			r.rank = sentinel.Undefined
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
		r := e.newRequest(collective, op, c)
		r.endCall(culprit, err)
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
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if !c.ready() {
		r := e.newRequest(collective, op, c)
		r.rank = sentinel.Undefined
		r.complete(c.unready())
		return r.handle()
	}
	return c.queueCall(op, call, c.team.Prepare(call)).handle()
}

// queueCall starts a prepared call when its turn comes.
func (c *Comm) queueCall(op string, call *coll.Call, refusal error) *request {
	r := c.engine.newRequest(collective, op, c)
	if r.call == nil {
		r.call = new(coll.Call)
	}
	*r.call, r.rank, r.err = *call, sentinel.Undefined, refusal
	if c.pushCall(r); c.calls.first == r {
		c.beginCalls()
		c.advance(false)
	}
	return r
}

func (c *Comm) pushCall(r *request) {
	e := c.engine
	c.calls.push(r)
	if !c.listed {
		c.listed, e.collecting = true, append(e.collecting, c)
	}
	e.wakeDriver()
}

// beginCalls starts the first call in the queue, and the next for as long as they are done at once.
func (c *Comm) beginCalls() {
	for c.calls.first != nil {
		call := c.calls.first.call
		done := c.team.Start(call, 0)
		if *call = (coll.Call{}); !done {
			return
		}
		c.calls.pop().endCall(sentinel.Undefined, nil)
	}
}

// advance steps c's collectives, which run one after another, as far as they go.
func (c *Comm) advance(careful bool) {
	moves := c.team.Moves()
	for c.calls.first != nil && c.team.Step(careful) {
		c.calls.pop().endCall(c.team.Err())
		c.beginCalls()
	}
	if c.team.Moves() != moves {
		c.engine.moves++
		if c.calls.first != nil {
			c.engine.wakeDriver()
		}
	}
}

func (r *request) endCall(culprit int, err error) {
	r.rank = sentinel.Undefined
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
		c.listed = c.calls.first != nil
		return !c.listed
	})
}

// Scratch returns n bytes on the heap that are the caller's for the length of one blocking collective on c.
func (c *Comm) Scratch(n int) []byte {
	if c == &c.engine.null { // which goroutines share without knowing it
		return make([]byte, n)
	}
	if len(c.scratch) < n {
		c.scratch = make([]byte, max(n, smallestBuffer))
	}
	return c.scratch[:n]
}
