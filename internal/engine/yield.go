package engine

import (
	"runtime"
	"time"

	"github.com/shmpi/shmpi/internal/kernel"
)

// Threads is set, before Start, by a process whose callers are threads of C. For those a Gosched is two hand-offs
// between threads, so waits leave it out, and the process must have enough Ps for its other goroutines.
var Threads bool

func yieldGoroutine() {
	if !Threads {
		runtime.Gosched()
	}
}

// measureCrowd learns how many ranks take turns on this one's CPU.
func (e *engine) measureCrowd() {
	mine, crowd := e.segment.Place(e.local), 0
	for rank := range e.segment.Ranks() {
		if mine.Crowded && e.segment.Place(rank).Core == mine.Core {
			crowd++
		}
	}
	e.crowded, e.crowdSleep = mine.Crowded, sleepCost*time.Duration(crowd/runtime.NumCPU())
}

var epoch = time.Now()

// yieldUntil is the second stage. It reports false when patience has run out.
func (e *engine) yieldUntil(w *waiter, over func() bool) bool {
	now := time.Since(epoch)
	since, moves := now, e.moves
	for round := 1; ; round++ {
		gosched := e.othersAwake() || round%yieldsPerGosched == 0 || round == 1 && !e.crowded
		e.mu.Unlock()
		if gosched {
			yieldGoroutine()
			now = time.Since(epoch)
		}
		yieldCPU()
		before := now
		now = time.Since(epoch)
		e.mu.Lock()
		e.yielded(before, now)
		for spins := e.spins() / 4; !w.ready; spins-- {
			if e.progress(w.requests[0].r); w.ready || spins <= 0 {
				break
			}
			kernel.Pause()
		}
		if over() {
			return true
		}
		if !e.crowded || e.moves != moves {
			now = time.Since(epoch)
		}
		patience := followerPatience
		if w == e.driver {
			if patience = max(driverPatience, e.crowdSleep); e.moves != moves {
				since, moves = now, e.moves
			}
		}
		if now-since > patience {
			return false
		}
	}
}

// yielded learns from the length of a yield who else wants this CPU.
func (e *engine) yielded(from, to time.Duration) {
	away, usual := to-from, max(hoggedYield, e.crowdSleep)
	if e.lone++; away > emptyYield {
		e.lone = 0
	}
	if e.crowded {
		// Ranks that work as long as this one make a yield long too, and sleeping would only add to that.
		e.turn, e.back = max(from-e.back, e.turn-e.turn/8), to
		usual += e.turn * time.Duration(4*len(e.neighbours))
	}
	if e.shared = away > sharedYield; away > usual {
		e.hogged = hoggedWaits
	}
}

func (e *engine) othersAwake() bool { return e.waiters > 1 }

// makeWay follows a Test or Iprobe that found nothing. A loop of those must not keep the CPU from whoever it waits for.
func (e *engine) makeWay() {
	if e.refusals++; e.crowded || e.refusals%spinPolls == 0 {
		gosched := e.refusals%yieldsPerGosched == 0
		e.mu.Unlock()
		if gosched {
			yieldGoroutine()
		}
		yieldCPU()
		e.mu.Lock()
	}
}
