package comm

import (
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
)

// A Mutex excludes the goroutines of all ranks that share its memory: put it in the element of a [Window], beside what it
// guards. The zero value is unlocked. It must not be copied or sent, and it makes no promise of fairness between ranks.
type Mutex engine.Mutex

// Lock waits until the caller holds m. Like any wait it advances pending work, sleeps, and shows in the stall report.
//
// If the holder has left the job or died, Lock takes m and returns [ErrPeerGone]. The caller must then
// unlock it as usual, and what it guards may be half changed. After any other error the caller does not hold m.
func (m *Mutex) Lock() error {
	span := observe.Begin()
	failure := process.Engine.Lock((*engine.Mutex)(m))
	span.End("Lock")
	return opError(failure)
}

// Unlock may come from any goroutine of the rank that holds m, and panics on any other rank. After [Finalize] it does nothing.
func (m *Mutex) Unlock() { process.Engine.Unlock((*engine.Mutex)(m)) }
