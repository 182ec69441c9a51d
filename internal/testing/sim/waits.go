package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
)

// When nothing more can happen, a call that still waits must have an excuse: it needs a rank that has given up after
// an error, or one that waits with an excuse in turn. Without a fault nobody gives up, so every wait must have ended.
//
// A rank that is gone excuses nothing, because the engine has to notice that. Nor does any rank excuse a wait on a revoked
// communicator. The exception is a wildcard receive, which cannot know that a rank which is gone was its sender.

func (s *simulation) checkWaits() {
	var waiting []*actor
	for _, r := range s.ranks {
		for _, a := range r.actors {
			if !r.dead && !a.ended && len(a.awaited) > 0 {
				waiting = append(waiting, a)
				s.checkNotAsleepOnDone(a)
			}
		}
	}
	excused := map[*actor]bool{}
	for before := -1; before != len(excused); {
		before = len(excused)
		for _, a := range waiting {
			if s.inexcusable(a, excused) == nil {
				excused[a] = true
			}
		}
	}
	var stuck []error
	for _, a := range waiting {
		if o := s.inexcusable(a, excused); o != nil {
			stuck = append(stuck, fmt.Errorf("rank %d %s waits for good in %s on %v", a.number, a.name, o.name, o.on))
		}
	}
	if stuck != nil {
		s.failf("%w", errors.Join(stuck...))
	}
}

func (o *op) isPending() bool { return o.request == engine.Request{} || o.request.Pending() }

func (s *simulation) checkNotAsleepOnDone(a *actor) {
	if i := slices.IndexFunc(a.awaited, func(o *op) bool { return !o.isPending() }); i >= 0 {
		s.failf("rank %d %s sleeps, although %s is done", a.number, a.name, a.awaited[i].name)
	}
}

// inexcusable returns a call that a waits for and that should have ended, or nil.
func (s *simulation) inexcusable(a *actor, excused map[*actor]bool) *op {
	strand := slices.Index(a.actors, a)
	for _, o := range a.awaited {
		excuses := func(number int) bool {
			r := s.ranks[number]
			if r.isGone() {
				return o.kind == wildcard && s.ranksFailed
			}
			other := r.actors[strand]
			if other.mayHaveMissedAnError() {
				return true
			}
			if other.gaveUp {
				return o.kind != collective || !slices.Contains(other.failed, o.on) // or the failure has to spread
			}
			// A strand begins only once the one before has its root.
			return excused[other] || strand > 0 && len(other.held) == 0 && excused[r.actors[0]]
		}
		revoked := o.on.revoker != nil && !o.on.revoker.left && !s.ranksFailed && o.kind != protocol
		if a.left || revoked || !slices.ContainsFunc(o.needs, excuses) && !a.mayHaveMissedAnError() {
			return o
		}
	}
	return nil
}

// mayHaveMissedAnError reports whether a wildcard receive may have failed, for a broken link or a death in
// another job, without the actor having looked yet. The live rank whose message it was meant for then waits too.
func (a *actor) mayHaveMissedAnError() bool {
	s := a.sim
	return (s.mapFailed || s.severalJobs && s.ranksFailed) && slices.ContainsFunc(a.open, func(o *op) bool { return !o.isPending() })
}

// revokeAll ends the waits that had an excuse, as a program's error handler would.
func (s *simulation) revokeAll() {
	s.pending, s.mapFailure = nil, 0
	if !s.faulted {
		return
	}
	s.onlyDeaths = false
	for _, r := range s.ranks {
		for _, a := range r.actors {
			a.gaveUp = true
		}
		r.spawn("handler", func() {
			for _, h := range append(r.heldComms(), held{s.plan.world, r.world}) {
				s.logf("revokes %v", h.planned)
				h.comm.Revoke()
			}
		})
	}
}

func (s *simulation) checkAllHaveEnded() {
	for _, r := range s.ranks {
		for _, a := range r.actors {
			if !r.dead && !a.ended {
				s.failf("rank %d %s has not ended, although it has revoked all that it holds", r.number, a.name)
			}
		}
	}
}
