package engine

import (
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func waitsWithoutYields(c *cpuSharing) (waits int) {
	for c.skipsYields() {
		waits++
	}
	return waits
}

func TestAHogIsMetEverMoreRarely(t *testing.T) {
	const spinPolls = 128
	c := cpuSharing{spinPolls: spinPolls}
	now := time.Second
	yield := func(away time.Duration) {
		c.yielded(now, now+away)
		now += away
	}
	for _, want := range []int{8, 16, 32, 64, 128, 256, 512, 512} {
		yield(emptyYield / 2)
		yield(3 * time.Millisecond)
		check.Equal(t, c.spins(), spinPolls)
		check.Equal(t, waitsWithoutYields(&c), want)
	}
	yield(emptyYield / 2)
	now += time.Second
	yield(3 * time.Millisecond)
	check.Equal(t, waitsWithoutYields(&c), leastHoggedWaits)
}

func TestARankTakesTurnsOnlyWhileOthersDo(t *testing.T) {
	for _, crowded := range []bool{false, true} {
		c := cpuSharing{crowded: crowded}
		check.Equal(t, c.takesTurns(), crowded)
		c.yielded(time.Second, time.Second+2*sharedYield)
		check.Equal(t, c.takesTurns(), true)
		check.Equal(t, waitsWithoutYields(&c), 0)
		for range loneYields {
			c.yielded(2*time.Second, 2*time.Second+emptyYield/2)
		}
		check.Equal(t, c.takesTurns(), false)
	}
}

func TestARankLearnsHowLongAnEmptyYieldTakes(t *testing.T) {
	c, switches := cpuSharing{crowded: true}, int64(0)
	round := func(away time.Duration, switched int64) {
		for range loneYields {
			c.yielded(time.Second, time.Second+away)
		}
		switches += switched
		c.countedSwitches(switches)
	}
	const slow = emptyYield * 5 / 4
	round(slow, loneYields)
	check.Equal(t, c.takesTurns(), true)
	round(slow, 0)
	c.yielded(time.Second, time.Second+slow)
	check.Equal(t, c.takesTurns(), false)
	c.yielded(time.Second, time.Second+2*slow)
	check.Equal(t, c.takesTurns(), true)
}

func TestARankPollsNoLongerThanItHasWorked(t *testing.T) {
	const ms = time.Millisecond
	var c cpuSharing
	now := time.Duration(0)
	for _, step := range []struct{ worked, earned, polled, slept time.Duration }{
		{30 * ms, 30 * ms, 10 * ms, 0},
		{5 * ms, 25 * ms, 26 * ms, time.Second},
		{0, 0, ms, time.Second},
		{2 * ms, 2 * ms, 0, 0},
		{time.Hour, mostEarned, 0, 0},
	} {
		now += step.worked
		check.Equal(t, c.beganPolling(now), step.earned)
		now += step.polled
		if c.endedPolling(now); step.slept > 0 {
			now += step.slept
			c.woke(now)
		}
	}
}

func TestMatesThatWorkAreNoHogsAfterManyQuickYields(t *testing.T) {
	const stretch = 2 * time.Millisecond
	c := cpuSharing{crowded: true, ranks: 8}
	now := time.Duration(0)
	yield := func(away time.Duration) {
		c.yielded(now, now+away)
		now += away
	}
	for range 10 {
		now += stretch
		for range 1000 {
			yield(2 * sharedYield)
		}
		yield(3 * stretch)
		check.Equal(t, waitsWithoutYields(&c), 0)
	}
	for range 50 { // the rank no longer works, and the others still do
		yield(3 * stretch)
	}
	check.Equal(t, c.skipsYields(), true)
}
