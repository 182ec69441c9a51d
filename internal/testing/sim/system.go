package sim

import (
	"time"

	"github.com/shmpi/shmpi/internal/sys/cma"
	"github.com/shmpi/shmpi/shm"
)

// system is the engine.System of every rank.
type system struct{ *simulation }

func (s system) Now() time.Duration {
	s.mayPreempt()
	// Mostly short steps, or no yield would ever seem to have come back at once.
	s.now += 1 + time.Duration(s.random.Int64N(int64(pick(s.simulation, time.Microsecond, s.tick))))
	return s.now
}

func (s system) YieldCPU()              { s.yield() }
func (s system) YieldGoroutine()        { s.yield() }
func (s system) RenewTimeSlice()        { s.yield() }
func (s system) ContextSwitches() int64 { return int64(s.turns) }

func (s system) Sleep(bell *shm.Bell) {
	s.logf("sleeps")
	s.block(func() bool { return !bell.Armed() })
	s.logf("wakes")
}

func (s system) Park(wake <-chan struct{}) {
	s.logf("parks")
	if s.block(func() bool { return len(wake) > 0 }); !s.over {
		<-wake
	}
	s.logf("is unparked")
}

// ReadPeer really reads, since all ranks are this process. Now and then the kernel refuses.
func (s system) ReadPeer(from cma.Handle, dst []byte, offset int) bool {
	s.mayPreempt()
	ok := !s.chance(0.1) && from.Read(dst, offset)
	s.logf("pulls %d bytes at %d: %v", len(dst), offset, ok)
	return ok
}

type timer struct {
	rank  *rank
	due   time.Duration
	armed bool
	f     func()
}

func (s system) AfterFunc(d time.Duration, f func()) (reset func(time.Duration)) {
	if s.over {
		return func(time.Duration) {}
	}
	t := &timer{rank: s.current.rank, due: s.now + d, armed: true, f: f}
	s.timers = append(s.timers, t)
	return func(d time.Duration) { t.due, t.armed = s.now+d, true }
}

func (t *timer) fire() {
	t.armed = false
	t.rank.spawn("timer", t.f)
}
