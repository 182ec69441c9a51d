// Package sched is what a waiting rank asks of the schedulers of Linux and Go: the time, yields, sleep, and another CPU.
package sched

import (
	"runtime"
	"time"

	"github.com/shmpi/shmpi/internal/sys/cma"
	"github.com/shmpi/shmpi/shm"
)

// System is the engine.System of a real process.
type System struct {
	// CThreads says that the callers are threads of C. For those a Gosched is two hand-offs between
	// threads, so it is left out, and the process must have enough Ps for its other goroutines.
	CThreads bool
}

var epoch = time.Now()

func (*System) Now() time.Duration { return time.Since(epoch) }

func (*System) AfterFunc(d time.Duration, f func()) (reset func(time.Duration)) {
	timer := time.AfterFunc(d, f)
	return func(d time.Duration) { timer.Reset(d) }
}

func (s *System) YieldGoroutine() {
	if !s.CThreads {
		runtime.Gosched()
	}
}

func (s *System) Sleep(bell *shm.Bell) {
	s.YieldGoroutine() // or a runnable goroutine would wait until the runtime notices that this thread is blocked
	bell.Sleep()
}

func (*System) Park(wake <-chan struct{}) { <-wake }

func (*System) ReadPeer(from cma.Handle, dst []byte, offset int) bool { return from.Read(dst, offset) }
