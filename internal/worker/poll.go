package worker

import (
	"runtime"
	"time"

	"github.com/shmpi/shmpi/internal/simd"
	"github.com/shmpi/shmpi/internal/sys/sched"
)

// Before it sleeps, an end of a line spins and then yields, for as long as that has lately paid.

const (
	// spins outlast the round trip of a trivial task between two cores.
	spins = 128
	// pollPatience outlasts the other end's waking up, so two that have slept can get back to polling.
	pollPatience = 200 * time.Microsecond
	// After polling in vain, an end does without for some waits: twice as many each time, up to mostSkips.
	mostSkips = 64
	// A Gosched may wake an idle thread, so it does not follow each yield.
	yieldsPerGosched = 8
	// The kernel likes to wake a process on its waker's CPU, and is slow to part two that take turns there. So the
	// worker moves after leastTurns. If they soon meet again the other CPUs are busy, and it waits twice as long.
	leastTurns, mostTurns = 8, 4096
)

// polling is what one end has learnt from its waits.
type polling struct {
	skips, backoff int // waits still to do without polling, and how many that was at first
	together       int // waits in a row in which both ends were on one CPU
	apart          int // waits since then
	turns          int // after which to move
}

var manyCPUs = runtime.NumCPU() > 1

// poll reports whether the other end has spoken.
func (l *line) poll() bool {
	if l.skips > 0 {
		l.skips--
		return false
	}
	for i := 0; i < spins && manyCPUs && l.together == 0 && !l.hasSpoken(); i++ {
		simd.Pause()
	}
	if l.apart++; l.hasSpoken() || l.yieldUntilSpoken() {
		l.backoff = 0
		return true
	}
	l.backoff = min(2*l.backoff+1, mostSkips)
	l.skips = l.backoff
	return false
}

// yieldUntilSpoken also fails if it has succeeded late: a yield has then run a busy process, where a sleeper would have been woken at once.
func (l *line) yieldUntilSpoken() bool {
	if manyCPUs {
		l.compareCPUs()
	}
	var system sched.System
	for began, yields := system.Now(), 1; ; yields++ {
		if system.YieldCPU(); system.Now()-began > pollPatience {
			return false
		}
		if l.hasSpoken() {
			return true
		}
		if yields%yieldsPerGosched == 0 {
			system.YieldGoroutine()
		}
	}
}

func (l *line) compareCPUs() {
	cpu := int32(sched.CPU() + 1)
	if l.memory.cpu[l.side].Store(cpu); l.memory.cpu[1-l.side].Swap(0) != cpu {
		l.together = 0
		return
	}
	if l.apart > mostTurns {
		l.turns = 0
	}
	if l.together, l.apart = l.together+1, 0; l.side == workerSide && l.together >= max(l.turns, leastTurns) {
		l.together, l.turns = 0, min(2*l.together, mostTurns)
		sched.LeaveCPU()
	}
}
