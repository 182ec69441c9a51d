package engine

import (
	"time"

	"github.com/shmpi/shmpi/internal/simd"
)

// Go preempts a goroutine after 10 ms, and one that was just started has only the rest of its parent's time. On one P, a waiter
// that loses it to a computing goroutine in mid-message stalls the peer for 20 ms. So while data moves, it renews its time slice.
const firstRenewal, laterRenewals = 500 * time.Microsecond, 4 * time.Millisecond

// Each of these is a time for which nothing has moved.
const (
	// After yieldPatience, a rank that seems to have its CPU to itself yields, to find out. Most waits are shorter.
	yieldPatience = 30 * time.Microsecond
	// The driver sleeps after driverPatience, unless it has earned more.
	driverPatience = time.Millisecond
	// Beside a hog, polling uses up the rank's own share of the CPU. This still outlasts a peer's wake-up.
	hoggedPatience   = 150 * time.Microsecond
	followerPatience = 20 * time.Microsecond
)

// roundsPerGosched: Gosched may wake an idle thread, so a lone waiter goes easy on it.
const roundsPerGosched = 8

// pollUntil is the second stage of a wait. It reports false when patience has run out.
func (e *Engine) pollUntil(w *waiter, over func() bool) bool {
	now := e.system.Now()
	lastMove, moves, yields, hogged := now, e.moves, false, false
	renewal := now + firstRenewal
	longest := max(driverPatience, e.cpu.crowdSleep)
	if earned := e.cpu.beganPolling(now); !e.listening { // a dialer is answered only once this goroutine sleeps
		longest = max(longest, earned)
	}
	defer func() { e.cpu.endedPolling(now) }()
	for round := 1; ; round++ {
		if !yields && !hogged && (e.cpu.takesTurns() || now-lastMove > yieldPatience) {
			hogged = e.cpu.skipsYields()
			if yields = !hogged; hogged && e.cpu.crowded {
				return false
			}
		}
		// A goroutine that computes would keep the CPU for 10 ms, and the peer would wait that long for each few chunks of data.
		streaming := w.isStreaming() && now-lastMove < 2*pullPatience
		if streaming && now > renewal {
			renewal = now + laterRenewals
			e.mu.Unlock()
			e.system.RenewTimeSlice()
			e.mu.Lock()
		}
		now = e.yieldAfterPoll(now, e.waiters > 1 || !streaming && (round%roundsPerGosched == 0 || round == 1 && !e.cpu.crowded), yields)
		for spins := e.cpu.spins() / 4; !w.ready; spins-- {
			if e.progress(w.requests[0].r); w.ready || spins <= 0 {
				break
			}
			simd.Pause()
		}
		if len(e.pullable) > 0 && !w.ready {
			e.pullStalled(now, pullPatience)
		}
		if over() {
			return true
		}
		if !yields || e.moves != moves {
			now = e.system.Now()
		}
		patience := followerPatience
		if w == e.driver {
			if patience = longest; hogged {
				patience = hoggedPatience
			}
			if e.moves != moves {
				lastMove, moves, yields = now, e.moves, false
				e.showActivity(true)
			}
		}
		if now-lastMove > patience || yields && e.cpu.hoggedWaits > 0 {
			return false
		}
	}
}

// isStreaming reports whether the first thing that w waits for is a long message that has its CTS, or has begun to move.
func (w *waiter) isStreaming() bool {
	r := w.requests[0].r
	return r.moved > 0 || r.state == ctsQueued || r.state == awaitingData
}

// yieldAfterPoll lets go of the lock for a moment, and of the CPU too, for other goroutines or processes, as told.
// It takes the time, and returns it; reading the clock more often would slow crowded ranks by 4%.
func (e *Engine) yieldAfterPoll(now time.Duration, goroutines, processes bool) time.Duration {
	e.mu.Unlock()
	if goroutines {
		e.system.YieldGoroutine()
		now = e.system.Now()
	}
	if !processes {
		e.mu.Lock()
		return now
	}
	e.system.YieldCPU()
	back := e.system.Now()
	e.mu.Lock()
	e.learnFromYield(now, back)
	return back
}

// quickTurns is how many turns of a shared CPU a short call needs: one for the other ranks there, and one for a late rank elsewhere.
const quickTurns = 2

// mayPassTurn reports whether ranks take turns on this CPU, and no goroutine of this one would mind the lock being held for a turn.
func (e *Engine) mayPassTurn() bool {
	return e.cpu.takesTurns() && e.cpu.hoggedWaits == 0 && !e.othersWait()
}

// passTurn yields without letting go of the lock. After a context switch the caches and
// branch predictors are cold, so the code of a full wait would add a tenth to each turn.
func (e *Engine) passTurn() {
	e.showActivity(true)
	now := e.system.Now()
	e.system.YieldCPU()
	e.learnFromYield(now, e.system.Now())
	e.showActivity(false)
}

func (e *Engine) learnFromYield(now, back time.Duration) {
	if e.cpu.yielded(now, back); e.cpu.yields == loneYields {
		e.cpu.countedSwitches(e.system.ContextSwitches())
	}
}

// emptyPollsPerYield makes a loop of polls yield about as soon as a wait does.
const emptyPollsPerYield = 128

// yieldAfterEmptyPoll follows a Test or Iprobe in vain. A loop of those must not keep the CPU from whoever it waits for.
func (e *Engine) yieldAfterEmptyPoll() {
	if e.emptyPolls++; e.cpu.crowded {
		e.yieldAfterPoll(e.system.Now(), e.emptyPolls%roundsPerGosched == 0, true)
	} else if e.emptyPolls%emptyPollsPerYield == 0 {
		e.yieldAfterPoll(e.system.Now(), true, !e.cpu.skipsYields())
	}
}
