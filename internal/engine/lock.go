package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shmpi/shmpi/internal/simd"
)

// A lock is a mutex that is let go with a plain store. The locked instruction in sync.Mutex.Unlock
// is a tenth of a short call, and stands between a message's arrival and the caller.
//
// Unlock cannot then know of waiters, so one of them polls, and the others queue behind it.
type lock struct {
	held   atomic.Uint64
	wanted atomic.Uint64 // 2 while the first in the queue polls, whom newcomers must not starve
	queue  sync.Mutex
}

func (l *lock) Lock() {
	// held is never 2, so this fails if the lock is wanted. With two conditions, Lock would not be inlined.
	if !l.held.CompareAndSwap(l.wanted.Load(), 1) {
		l.wait()
	}
}

func (l *lock) wait() {
	const eagerTries, pause = 1000, 50 * time.Microsecond
	l.queue.Lock()
	l.wanted.Store(2)
	for tries := 0; l.held.Load() != 0 || !l.held.CompareAndSwap(0, 1); tries++ {
		if tries < eagerTries {
			runtime.Gosched()
		} else { // the holder is copying gigabytes
			time.Sleep(pause)
		}
	}
	l.wanted.Store(0)
	l.queue.Unlock()
}

func (l *lock) Unlock() {
	l.assertHeld()
	simd.StoreRelease(&l.held, 0)
}
