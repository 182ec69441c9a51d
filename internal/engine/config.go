package engine

import (
	"time"

	"github.com/shmpi/shmpi/internal/sys/cma"
	"github.com/shmpi/shmpi/shm"
)

// A Config is all that an engine takes from outside, besides its segment. The short paths use none of its interfaces.
type Config struct {
	System System
	Links  Links
	Limits Limits
	// CollectiveFinalize gives Stop the meaning of MPI_Finalize. See finalize.go.
	CollectiveFinalize bool
	// NoCallSites says that the program is not written in Go, so Go's stack cannot tell where it made a call.
	NoCallSites bool
}

// A System is the clock and the scheduler. A process has a sched.System, and a simulation its own.
type System interface {
	// Now is never 0, and never goes back.
	Now() time.Duration
	// AfterFunc is time.AfterFunc.
	AfterFunc(d time.Duration, f func()) (reset func(time.Duration))

	// YieldCPU lets other processes run on this CPU. The caller may hold the engine's lock.
	YieldCPU()
	// ContextSwitches counts the times that the calling thread has lost its CPU while it was runnable, as in a yield.
	ContextSwitches() int64

	// The next four are called without the engine's lock.

	// YieldGoroutine lets other goroutines of the process run.
	YieldGoroutine()
	// RenewTimeSlice keeps the caller from being preempted by another goroutine for some milliseconds.
	RenewTimeSlice()
	// Sleep returns once the bell is no longer armed.
	Sleep(*shm.Bell)
	// Park receives from wake.
	Park(wake <-chan struct{})

	// ReadPeer is cma.Handle.Read.
	ReadPeer(from cma.Handle, dst []byte, offset int) bool
}

// Limits are the thresholds of the protocols and of waiting. Tests use others than DefaultLimits, to reach rare paths with little data.
type Limits struct {
	LongestEager, LeastSingleCopy, PullSize, UnexpectedBudget int // bytes
	SpinPolls, PassesPerSweep, FewPeers                       int
}

// DefaultLimits holds the reason for each.
func DefaultLimits() Limits {
	return Limits{
		// Two such messages fit in the chunks of a shared link, so the sends of an exchange do not wait for the receiver at all.
		// For longer ones the round trip of a rendezvous costs under 5%.
		LongestEager: longestEager,
		// From here one copy, with the three frames around it, beats two copies that overlap.
		LeastSingleCopy: 32 << 10,
		// Long enough to hide the three system calls of a pull, and short enough to notice soon that the sender is back.
		PullSize: 256 << 10,
		// Bounds the memory of a rank's unexpected messages. Past it, all senders use rendezvous.
		UnexpectedBudget: 64 << 20,
		// About as long as an answer from another core takes.
		SpinPolls: 128,
		// Spaces the work that would slow a spin: ceasing to poll quiet peers, and asking whether collectives can still finish.
		PassesPerSweep: 1024,
		// So many peers can be polled for less than a notification costs.
		FewPeers: 3,
	}
}
