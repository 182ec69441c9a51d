package sim

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/sys/cma"
	"github.com/shmpi/shmpi/internal/testing/check"
)

var (
	firstSeed = flag.Uint64("sim.seed", 0, "the first seed")
	schedules = flag.Uint64("sim.schedules", 3000, "how many seeds to run")
)

func TestSchedules(t *testing.T) {
	n := *schedules
	if testing.Short() {
		n = min(n, 100)
	}
	for i := range n {
		if err := Run(*firstSeed + i); err != nil {
			t.Fatalf("%v\nafter %d schedules; to repeat it: go test ./internal/testing/sim -run TestSchedules -sim.seed %d -sim.schedules 1", err, i+1, *firstSeed+i)
		}
	}
}

func TestASeedRepeatsItsSchedule(t *testing.T) {
	for seed := range uint64(50) {
		if first := check.Must(Trace(seed)); check.Must(Trace(seed)) != first {
			t.Fatalf("seed %d gives two different traces", seed)
		}
	}
}

// A simulation that had stopped reaching a protocol would still pass.
func TestSchedulesReachEveryProtocolAndFault(t *testing.T) {
	missing := []string{
		"taken MORE", "taken (continued)", "taken RTS", "taken CTS", "taken DATA from", "taken DATA CUT", "taken PULL FIN",
		"taken sender's FIN", "taken receiver's FIN", "taken REVOKE", "taken BACKPRESSURE", "taken TEAM from", "taken TEAM CLOSED",
		"taken CANCEL REQUEST", "taken CANCEL ACK", "taken IDLE", "taken RESUME from", "taken RESUMED",
		"server ", "is ahead in its queue", "a posted epoch", "a fenced epoch", "LockAll",
		" full", "parks", "timer ", "link false",
		"FAULT: revokes", " dies", "FAULT: leaves early", "FAULT: a mapping fails",
	}
	if !canPull() {
		missing = slices.DeleteFunc(missing, func(event string) bool { return event == "taken PULL FIN" })
	}
	for seed := uint64(0); seed < 5000 && len(missing) > 0; seed++ {
		trace := check.Must(Trace(seed))
		missing = slices.DeleteFunc(missing, func(event string) bool { return strings.Contains(trace, event) })
	}
	if len(missing) > 0 {
		t.Errorf("no trace has %q", missing)
	}
}

var lease cma.Lease

func canPull() bool { return lease.Grant(noise()).Read(make([]byte, 1), 0) }
