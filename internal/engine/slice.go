package engine

import (
	"runtime"
	"time"
)

// Go preempts a goroutine after 10 ms, and one that was just started has only the rest of its parent's time. On one P, a waiter
// that loses it to a computing goroutine in mid-message stalls the peer for 20 ms. So while data moves, it renews its time slice.
const firstRenewal, laterRenewals = 500 * time.Microsecond, 4 * time.Millisecond

var renewed = make(chan struct{})

// renewSlice relies on three habits of the scheduler, without which it is only a short yield. A second go statement moves
// the first goroutine to the P's own queue. That is served before preempted goroutines, and with a fresh slice.
// A goroutine that is woken inherits the slice of its waker.
func (e *Engine) renewSlice() {
	if Threads || runtime.GOMAXPROCS(0) > 1 {
		return
	}
	e.mu.Unlock()
	go func() { renewed <- struct{}{} }()
	go func() {}()
	<-renewed
	e.mu.Lock()
}
