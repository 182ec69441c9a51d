package rma

import (
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// The simulation never stops a rank between two stores, and these goroutines do. A lost wake-up would hang the test.
func TestLockExcludesAndWakes(t *testing.T) {
	const origins, rounds = 5, 20000
	l := lockTable{new(atomic.Uint64), make([]claim, origins)}
	l.word.Store((math.MaxUint32 - rounds) << ticketShift) // the tickets wrap round on the way
	var (
		wakes   [origins][origins]chan struct{} // by sleeper and blocker
		holders atomic.Uint64
		guarded int // for the race detector
		all     sync.WaitGroup
	)
	for i := range origins * origins {
		wakes[i/origins][i%origins] = make(chan struct{}, 1)
	}
	for me := range origins {
		all.Go(func() {
			random := rand.New(rand.NewPCG(uint64(me), 0))
			step := func(k kind) int {
				s := l.step(k, me)
				for _, sleeper := range s.sleepers {
					wakes[sleeper][me] <- struct{}{}
				}
				return s.blocker
			}
			for range rounds {
				k, m := lockShared, sharedMode
				if random.IntN(2) == 0 {
					k, m = lockExclusive, exclusiveMode
				}
				for blocker := step(k); blocker != granted; blocker = step(lockAgain) {
					<-wakes[me][blocker]
				}
				if others := holders.Add(uint64(m)) - uint64(m); m.conflicts(others) || guarded < 0 {
					t.Errorf("a lock of mode %#x is granted beside %#x", m, others)
				}
				if m == exclusiveMode {
					guarded++
				}
				if random.IntN(8) == 0 {
					runtime.Gosched()
				}
				holders.Add(-uint64(m))
				step(unlock)
			}
		})
	}
	all.Wait()
	check.Equal(t, uint32(l.word.Load()), 0)
}

func TestWhoWaitsForWhom(t *testing.T) {
	l := lockTable{new(atomic.Uint64), make([]claim, 4)}
	check.Equal(t, l.enter(3, sharedMode).blocker, granted)
	check.Equal(t, l.enter(2, exclusiveMode).blocker, 3)
	check.Equal(t, l.enter(1, exclusiveMode).blocker, 2)
	check.Equal(t, l.step(lockSharedUnlessContested, 0).blocker, contested)
	check.Equal(t, l.enter(0, sharedMode).blocker, granted) // no lock that conflicts is held
	check.Equal(t, l.leave(3).sleepers, []int{2})
	check.Equal(t, l.look(2).blocker, 0)
	check.Equal(t, l.leave(0).sleepers, []int{2})
	check.Equal(t, l.look(2).blocker, granted)
	check.Equal(t, l.step(lockSharedUnlessContested, 0).blocker, 2)
	check.Equal(t, l.leave(2).sleepers, []int{0, 1})
	check.Equal(t, []int{l.look(1).blocker, l.look(0).blocker}, []int{0, granted})
}
