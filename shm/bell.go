package shm

import "sync/atomic"

// A Bell is a word of shared memory on which one goroutine sleeps until any process rings it.
// The zero value is ready.
//
// The sleeper calls Arm, checks once more for what it awaits, and only then calls Sleep. Others publish with
// an atomic store and then call Ring. Each side stores before it loads, so one of them notices the other,
// and no wake-up is lost.
type Bell struct {
	armed atomic.Uint32
}

// Arm announces that the caller is about to sleep.
func (b *Bell) Arm() { b.armed.Store(1) }

// Disarm takes Arm back.
func (b *Bell) Disarm() { b.armed.Store(0) }

// Armed reports whether the bell was armed, and has been neither rung nor disarmed since.
func (b *Bell) Armed() bool { return b.armed.Load() != 0 }

// Sleep returns once the bell is no longer armed.
func (b *Bell) Sleep() {
	for b.Armed() {
		sleep(&b.armed, 1)
	}
}

// Ring wakes the sleeper. While there is none it costs one load.
func (b *Bell) Ring() {
	if b.armed.Load() != 0 {
		b.ring()
	}
}

func (b *Bell) ring() {
	if b.armed.Swap(0) != 0 {
		wake(&b.armed)
	}
}

// Wake is Ring for use after a process has died, which it may have done halfway through its own Ring.
// It always enters the kernel.
func (b *Bell) Wake() {
	b.Disarm()
	wake(&b.armed)
}
