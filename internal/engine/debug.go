package engine

import "fmt"

// Under the build tag shmpi_debug, the engine checks that its lock is held, each transition of a
// request, and that no buffer is freed twice. Other builds pay nothing for these checks.

func assert(ok bool, format string, args ...any) {
	if !ok {
		panic("engine: " + fmt.Sprintf(format, args...))
	}
}

// assertHeld cannot tell which goroutine holds the lock.
func (l *lock) assertHeld() {
	if debug {
		assert(l.held.Load() != 0, "the lock is not held")
	}
}

// Locked reports whether a goroutine is inside the engine, for a scheduler that must not run another. It needs no lock.
func (e *Engine) Locked() bool { return e.mu.held.Load() != 0 }

// Usage counts what an engine holds. All is zero once every call has returned, and all that was made has been freed on every rank.
type Usage struct {
	Requests, UnexpectedBytes, Buffers int
	Comms                              int // besides the world and Self
	SlotTables, StagedBytes            int
	Allocations                        int
}

// Usage first takes back all that it can.
func (e *Engine) Usage() Usage {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tidy()
	u := Usage{
		Requests: e.inUse, UnexpectedBytes: e.unexpectedBytes, Buffers: e.buffers.out,
		Comms: len(e.contexts.alive) - 2, Allocations: len(e.allocated),
	}
	u.SlotTables, u.StagedBytes = e.arena.InUse()
	return u
}
