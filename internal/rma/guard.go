package rma

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/simd"
)

// A target's guard is a spin lock that makes accumulates atomic. It lets a long one use vector instructions, and a short one
// costs a single locked instruction, as it would without it. Nobody waits for anything while holding it.

const (
	// GuardSpins outlast a short accumulate on another core.
	GuardSpins = 64
	// LongestGuarded is the most bytes that are combined under one hold of a guard.
	LongestGuarded = pieceSize
)

func (w *Window) takeGuard(c *control) error {
	for spins := 0; ; spins++ {
		holder := c.guard.Load()
		switch {
		case holder == 0 && c.guard.CompareAndSwap(0, w.me):
			return nil
		case spins < GuardSpins || holder == 0:
			simd.Pause()
		case w.comm.HasLeft(int(holder-1)) && c.guard.Load() == holder:
			return fault.New(fault.PeerGone, "rank %d has died in the middle of an accumulate on the same target", holder-1)
		default:
			w.poll() // the holder may need this CPU
		}
	}
}

func (c *control) dropGuard() { c.guard.Store(0) }

// poll is for a caller that may be in a loop which waits for another rank. It advances pending work, and yields now and then.
func (w *Window) poll() { w.comm.Engine().Advance(nil, false) }
