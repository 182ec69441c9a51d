package abitest

import (
	"strings"
	"testing"
)

func TestOneSided(t *testing.T) {
	t.Parallel()
	program := compileC(t, "onesided")
	passesOnEachCount(t, program)
	t.Run("without cross-memory attach", func(t *testing.T) { passes(t, 3, program, "refused") })
	t.Run("on two hosts", func(t *testing.T) { passesOnTwoHosts(t, program, "apart") })
}

func TestLockThatNeverComes(t *testing.T) {
	t.Parallel()
	program := compileC(t, "stucklock")
	passes(t, 2, program, "left")
	report := deadlockReport(t, 2, program, "crossed")
	contains(t, report, "Win_lock of a window's lock that is held, or wanted first, by rank 1", "The cycle: rank 0 waits for rank 1, which waits for rank 0.")
	if strings.Contains(report, "receives before it sends") {
		t.Errorf("the advice is about messages:\n%s", report)
	}
}
