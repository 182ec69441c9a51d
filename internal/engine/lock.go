package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shmpi/shmpi/internal/kernel"
)

// A lock is a mutex that is let go with a plain store. The locked instruction in sync.Mutex.Unlock
// is a tenth of a short call, and stands between a message's arrival and the caller.
//
// Unlock cannot then know of waiters, so one of them polls, and the others queue behind it.
type lock struct {
	held   atomic.Uint64
	wanted atomic.Bool // by the first in the queue, whom newcomers must not starve
	queue  sync.Mutex
}

func (l *lock) Lock() {
	if l.wanted.Load() || !l.held.CompareAndSwap(0, 1) {
		l.wait()
	}
}

func (l *lock) wait() {
	const eagerTries, pause = 1000, 50 * time.Microsecond
	l.queue.Lock()
	l.wanted.Store(true)
	for tries := 0; l.held.Load() != 0 || !l.held.CompareAndSwap(0, 1); tries++ {
		if tries < eagerTries {
			runtime.Gosched()
		} else { // the holder is copying gigabytes
			time.Sleep(pause)
		}
	}
	l.wanted.Store(false)
	l.queue.Unlock()
}

func (l *lock) Unlock() { kernel.StoreRelease(&l.held, 0) }
