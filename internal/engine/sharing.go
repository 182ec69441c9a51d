package engine

import (
	"runtime"
	"time"

	"github.com/shmpi/shmpi/internal/segment"
)

const (
	// A yield that takes longer than sharedYield ran another process. One that takes longer than hoggedYield ran a
	// hog: a process that does not yield back. Sleeping is then quicker, because the kernel favours a task that wakes.
	sharedYield = 3 * time.Microsecond
	hoggedYield = time.Millisecond
	// After it has met a hog, a rank does without yields for some waits; twice as many if it meets one again at once.
	leastHoggedWaits, mostHoggedWaits = 8, 512
	// A crowded rank spins like any other once loneYields in a row have each come back within emptyYield, which
	// shows that the ranks it takes turns with are asleep. Where system calls are slow it learns a longer time.
	emptyYield = time.Microsecond
	loneYields = 64
	// sleepCost is the CPU time that a sleep can take from a crowd. A crowd that slept
	// after any shorter yield would make its own yields long, and never stop.
	sleepCost = 400 * time.Microsecond
	// A CPU that has been idle wakes late and with cold caches, which in a virtual machine costs a millisecond or more. So a rank
	// earns patience: it may poll for as long as it has worked, up to mostEarned. One that mostly waits still mostly sleeps.
	mostEarned = 100 * time.Millisecond
)

// cpuSharing is what a rank has learnt, from the length of its yields, of who else wants its CPU. It reads no clock.
type cpuSharing struct {
	spinPolls  int
	crowded    bool          // the launcher put other ranks on this CPU
	crowdSleep time.Duration // what it costs if they all sleep
	ranks      int           // on this host

	shared bool          // the last yield ran another process, which yielded back
	lone   int           // empty yields in a row
	back   time.Duration // when the last yield or sleep ended
	empty  time.Duration // what it has learnt in place of emptyYield
	turn   time.Duration // how long the rank has lately run at a stretch

	earned  time.Duration
	counted time.Duration // the time up to which earned is right

	yields   int           // since the kernel was asked for switches
	spent    time.Duration // in those
	switches int64

	hoggedWaits int           // still to do without yields
	backoff     int           // how many that was at first
	resumed     time.Duration // the first yield after those; 0 until then
}

func newCPUSharing(s *segment.Segment, rank, spinPolls int) cpuSharing {
	mine, crowd := s.Place(rank), 0
	for other := range s.Ranks() {
		if mine.Crowded && s.Place(other).Core == mine.Core {
			crowd++
		}
	}
	return cpuSharing{spinPolls: spinPolls, crowded: mine.Crowded, crowdSleep: sleepCost * time.Duration(crowd/runtime.NumCPU()), ranks: s.Ranks()}
}

// takesTurns reports whether the peer that the rank waits for may be waiting for this very CPU.
func (c *cpuSharing) takesTurns() bool { return c.shared || c.crowded && c.lone < loneYields }

// assumeAlone makes the rank spin, until a yield shows that others want its CPU.
func (c *cpuSharing) assumeAlone() { c.shared, c.lone = false, loneYields }

// spins is how many polls are worth making before a yield.
func (c *cpuSharing) spins() int {
	if c.takesTurns() {
		return 0
	}
	return c.spinPolls
}

// skipsYields reports whether a wait that would now yield should not, for fear of a hog. Ask once for each wait.
func (c *cpuSharing) skipsYields() bool {
	if c.hoggedWaits == 0 {
		return false
	}
	c.hoggedWaits--
	return true
}

// beganPolling returns the patience that the rank has earned.
func (c *cpuSharing) beganPolling(now time.Duration) time.Duration {
	c.earned, c.counted = min(c.earned+max(now-c.counted, 0), mostEarned), max(now, c.counted)
	return c.earned
}

// endedPolling pays for the time since beganPolling.
func (c *cpuSharing) endedPolling(now time.Duration) {
	c.earned, c.counted = max(c.earned-max(now-c.counted, 0), 0), max(now, c.counted)
}

// woke is told of the end of a sleep, which earns nothing.
func (c *cpuSharing) woke(now time.Duration) { c.back, c.counted = now, now }

// yielded learns from a yield.
func (c *cpuSharing) yielded(from, to time.Duration) {
	away, usual := to-from, max(hoggedYield, c.crowdSleep)
	if c.lone++; away > max(emptyYield, c.empty) {
		c.lone = 0
	}
	if c.crowded {
		c.yields, c.spent = c.yields+1, c.spent+away
		// Ranks that work as long as this one make a yield long too, and sleeping would only add to that.
		// Only their long yields wear that off, because a short wait has any number of quick ones.
		if away > usual {
			c.turn -= c.turn / 8
			c.counted += away // others had the CPU, so it costs no patience
		}
		c.turn, c.back = max(from-c.back, c.turn), to
		usual += c.turn * time.Duration(4*c.ranks)
	}
	if c.resumed == 0 {
		c.resumed = from
	}
	if c.shared = sharedYield < away && away <= usual; away <= usual {
		return
	}
	if from-c.resumed > away {
		c.backoff = 0
	}
	c.backoff = min(max(2*c.backoff, leastHoggedWaits), mostHoggedWaits)
	c.hoggedWaits, c.resumed = c.backoff, 0
}

// countedSwitches takes the kernel's count of the thread's context switches, once in loneYields yields.
// If there was none, those were all empty. One that runs another rank takes over twice as long.
func (c *cpuSharing) countedSwitches(switches int64) {
	if switches == c.switches {
		c.empty = min(c.spent/time.Duration(c.yields)*3/2, sharedYield)
		c.assumeAlone()
	}
	c.yields, c.spent, c.switches = 0, 0, switches
}
