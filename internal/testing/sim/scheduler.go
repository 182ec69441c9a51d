package sim

import (
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"time"
)

// A scheduler decides what happens next: a thread runs, a frame moves or a timer fires.
type scheduler struct {
	threads []*thread
	current *thread // nil between turns
	timers  []*timer
	turns   int
	lastEnd int  // the turn at which a call last ended
	over    bool // the verdict is in, and threads only unwind

	now        time.Duration
	tick       time.Duration // the most that the clock moves between two looks
	preemption float64       // the chance at each point
	linkWeight int
	events     []event
}

// A thread is one goroutine of a rank.
type thread struct {
	rank      *rank
	name      string
	weight    int         // its share of the turns; a light one is starved for long
	ready     func() bool // nil unless it is blocked
	holdsLock bool
	ended     bool

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()
}

func (t *thread) String() string { return fmt.Sprintf("rank %d %s", t.rank.number, t.name) }

// An event is something that can happen now. It has one of the three pointers.
type event struct {
	weight int
	thread *thread
	pipe   *pipe
	timer  *timer
}

// mostTurns between the ends of two calls catches a livelock. Most whole schedules take a few thousand,
// but a long plan over the narrowest and slowest links takes millions.
const mostTurns = 2_000_000

func (s *simulation) pickPace() {
	s.now, s.tick = time.Second, pick(s, 60*time.Microsecond, 600*time.Microsecond, 3*time.Millisecond)
	s.preemption, s.linkWeight = pick(s, 0.01, 0.1, 0.5), pick(s, 2, 16, 256)
}

// errUnwind ends a thread that is still blocked when the schedule is over.
var errUnwind = errors.New("the schedule is over")

func (r *rank) spawn(name string, body func()) {
	s := r.sim
	t := &thread{rank: r, name: name, weight: pick(s, 1, 16, 16, 128)}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if v := recover(); v != nil && !s.over {
				s.failf("%v panics: %v\n%s", t, v, debug.Stack())
			}
			t.ended = true
		}()
		t.yield = yield
		body()
	})
	s.threads = append(s.threads, t)
}

// block ends the current thread's turn. It gets another once ready, if that is not nil, reports true.
func (s *simulation) block(ready func() bool) {
	t := s.current
	if s.over || t == nil {
		return
	}
	t.ready, t.holdsLock = ready, t.rank.engine.Locked()
	if !t.yield(struct{}{}) {
		panic(errUnwind)
	}
}

func (s *simulation) yield() { s.block(nil) }

func (s *simulation) mayPreempt() {
	if s.chance(s.preemption) {
		s.yield()
	}
}

func (t *thread) canRun() bool {
	return !t.rank.dead && (t.holdsLock || !t.rank.engine.Locked()) && (t.ready == nil || t.ready())
}

// runUntilQuiet runs until nothing can happen but timers. No wait may need one, so they would only hide a lost wake-up.
func (s *simulation) runUntilQuiet() {
	for s.failure == nil && s.listEvents() {
		if s.turns++; s.turns > s.lastEnd+mostTurns {
			s.failf("the job is busy, but no call has ended in %d turns", mostTurns)
		}
		switch e := s.pickEvent(); {
		case e.thread != nil:
			s.current = e.thread
			e.thread.resume()
			s.current = nil
		case e.pipe != nil:
			e.pipe.advance()
		default:
			e.timer.fire()
		}
		s.injectFaults()
	}
}

// listEvents reports whether any is not a timer.
func (s *simulation) listEvents() bool {
	s.events = s.events[:0]
	s.threads = slices.DeleteFunc(s.threads, func(t *thread) bool { return t.ended })
	for _, t := range s.threads {
		if t.canRun() {
			s.events = append(s.events, event{weight: t.weight, thread: t})
		}
	}
	for _, p := range s.pipes {
		if p.canAdvance() {
			s.events = append(s.events, event{weight: s.linkWeight, pipe: p})
		}
	}
	busy := len(s.events) > 0
	for _, t := range s.timers {
		if t.armed && t.due <= s.now && !t.rank.dead {
			s.events = append(s.events, event{weight: 1, timer: t})
		}
	}
	return busy
}

func (s *simulation) pickEvent() event {
	total := 0
	for _, e := range s.events {
		total += e.weight
	}
	for i, at := 0, s.random.IntN(total); ; i++ {
		if at -= s.events[i].weight; at < 0 {
			return s.events[i]
		}
	}
}

// unwindThreads frees the coroutines of dead ranks, and of a schedule that has failed.
func (s *simulation) unwindThreads() {
	s.over = true
	for _, t := range s.threads {
		t.stop()
	}
}
