package sim

import (
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// faults are what goes wrong in a schedule. About half of all schedules have none.
type faults struct {
	pending     []pendingFault
	mapFailure  float64 // the chance for each mapping
	faulted     bool    // from now on, calls may fail
	ranksFailed bool    // a rank has died or left too early, or a mapping has failed
	mapFailed   bool
	onlyDeaths  bool // no other kind of fault has happened
}

type pendingFault struct {
	turn   int
	inject func(*rank)
}

func (s *simulation) pickFaults() {
	s.onlyDeaths = true
	for range pick(s, 0, 0, 0, 1, 1, 2) {
		inject := pick(s, (*rank).revokeOne, (*rank).revokeOne, (*rank).die, (*rank).leaveEarly, (*rank).startFailingToMap)
		s.pending = append(s.pending, pendingFault{s.random.IntN(pick(s, 100, 500, 3000)), inject})
	}
}

func (s *simulation) injectFaults() {
	s.pending = slices.DeleteFunc(s.pending, func(f pendingFault) bool {
		if f.turn > s.turns {
			return false
		}
		if r := pick(s, s.ranks...); !r.isGone() {
			f.inject(r)
		}
		return true
	})
}

func (r *rank) revokeOne() {
	r.spawn("revoker", func() {
		if held := r.heldComms(); len(held) > 0 {
			r.revoke(pick(r.sim, held...))
		}
	})
}

func (r *rank) revoke(h held) {
	if s := r.sim; h.comm.Usable("Revoke") == nil {
		s.logf("FAULT: revokes %v", h.planned)
		s.faulted, s.onlyDeaths, h.revoker = true, false, r
		h.comm.Revoke()
	}
}

// die stops the rank where it is, perhaps with its lock held. Its launcher notices some time later.
func (r *rank) die() {
	s := r.sim
	s.logf("FAULT: rank %d dies", r.number)
	r.dead, s.faulted, s.ranksFailed = true, true, true
	for _, p := range s.pipes {
		if p.from == r {
			p.breakOff()
		}
	}
	launcher := &rank{sim: s, number: r.number, engine: engine.New()}
	launcher.spawn("launcher", func() {
		s.logf("marks it as gone")
		r.segment.MarkGone(r.local)
	})
}

// leaveEarly calls Finalize while the rank's other goroutines are still at work.
func (r *rank) leaveEarly() {
	r.spawn("finalizer", func() {
		if s := r.sim; !r.left {
			s.logf("FAULT: leaves early")
			s.faulted, s.ranksFailed, s.onlyDeaths = true, true, false
			r.leave()
		}
	})
}

func (r *rank) leave() {
	r.left = true
	if err := r.engine.Stop(); err != nil {
		r.sim.failf("Stop: %v", err)
	}
}

func (r *rank) startFailingToMap() { r.sim.mapFailure = pick(r.sim, 0.05, 0.3) }

var errMap = fault.New(fault.NoMemory, "the simulation refuses a mapping")

func (s *simulation) mayFailToMap() error {
	if s.mapFailure == 0 || !s.chance(s.mapFailure) {
		return nil
	}
	s.logf("FAULT: a mapping fails")
	s.faulted, s.ranksFailed, s.mapFailed, s.onlyDeaths = true, true, true, false
	return errMap
}
