package shm

import (
	"math/rand/v2"
	"sync/atomic"
)

// A Bell is a word of shared memory on which one goroutine sleeps until any process rings it.
// The zero value is ready.
//
// The sleeper calls Arm, checks once more for what it awaits, and only then calls Sleep. Others publish with
// an atomic store and then call Ring. Each side stores before it loads, so one of them notices the other,
// and no wake-up is lost.
type Bell struct {
	state atomic.Uint32 // quiet, armed, or the mark of a process that is ringing
}

const quiet, armed = 0, 1

// ringing is this process's mark. If it dies halfway through a Ring, the mark stays, and the next Ring finishes the job.
var ringing = rand.Uint32() | 2

// Arm announces that the caller is about to sleep.
func (b *Bell) Arm() { b.state.Store(armed) }

// Disarm takes Arm back.
func (b *Bell) Disarm() { b.state.Store(quiet) }

// Armed reports whether the bell was armed, and has been neither rung nor disarmed since.
func (b *Bell) Armed() bool { return b.state.Load() == armed }

// Sleep returns once the bell is no longer armed.
func (b *Bell) Sleep() {
	for b.Armed() {
		sleep(&b.state, armed)
	}
}

// Ring wakes the sleeper. While there is none it costs one load.
func (b *Bell) Ring() {
	if b.state.Load() != quiet {
		b.ring()
	}
}

func (b *Bell) ring() {
	if b.state.Swap(ringing) != quiet {
		wake(&b.state)
	}
	b.state.CompareAndSwap(ringing, quiet)
}
