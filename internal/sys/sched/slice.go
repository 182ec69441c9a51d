package sched

import "runtime"

var renewed = make(chan struct{})

// RenewTimeSlice relies on three habits of Go's scheduler, without which it is only a short yield. A second go statement moves
// the first goroutine to the P's own queue. That is served before preempted goroutines, and with a fresh slice.
// A goroutine that is woken inherits the slice of its waker.
func (s *System) RenewTimeSlice() {
	if s.CThreads || runtime.GOMAXPROCS(0) > 1 {
		return
	}
	go func() { renewed <- struct{}{} }()
	go func() {}()
	<-renewed
}
