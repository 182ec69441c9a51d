package tool

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/mpiio"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/rma"
)

// A Meter is a performance variable: a level, which says how much is in use now, or else a counter.
type Meter struct {
	Entry
	IsLevel bool
	read    func() int
}

func level(e Entry, of func(engine.Usage) int) Meter {
	return Meter{e, true, func() int {
		if process.Engine.Running() != nil {
			return 0
		}
		return of(process.Engine.Usage())
	}}
}

func counter(e Entry, of *atomic.Int64) Meter {
	return Meter{e, false, func() int { return int(of.Load()) }}
}

// Meters are only what the library keeps anyway, or counts beside a system call or a message, so that none slows a short path.
var Meters = []Meter{
	level(Entry{"unexpected_bytes", "What the messages hold that no receive has matched", messages}, func(u engine.Usage) int { return u.UnexpectedBytes }),
	level(Entry{"requests", "The transfers and collectives that are under way, and the unexpected messages", messages}, func(u engine.Usage) int { return u.Requests }),
	{Entry{"progress_steps", "The steps in which a transfer or a collective has got further, outside the short paths", messages}, false, func() int { return process.Engine.Counts().Moves }},
	{Entry{"failed_peers", "The peers that this rank has found to have left or died", messages}, false, func() int { return process.Engine.Counts().FailedPeers }},
	level(Entry{"communicators", "Those besides the world and self, with the ones that windows, files and persistent collectives have", collectives}, func(u engine.Usage) int { return u.Comms }),
	level(Entry{"staged_bytes", "What the staging buffers of collectives hold", collectives}, func(u engine.Usage) int { return u.StagedBytes }),
	counter(Entry{"window_copies", "The reads and writes of another process's memory that the kernel has done", windows}, &rma.Copies),
	counter(Entry{"window_requests", "The messages that have asked a target to serve an access, a flush or a lock", windows}, &rma.Requests),
	counter(Entry{"file_reads", "The system calls that have read a file", files}, &mpiio.Reads),
	counter(Entry{"file_writes", "The system calls that have written a file", files}, &mpiio.Writes),
}

// A Reading is one tool's view of a Meter. That of a counter starts at 0, and counts only while it has been started.
type Reading struct {
	Meter   *Meter
	started bool
	total   int // while started, less the meter's value
}

// Read returns the value and, if told to, sets that of a counter to 0 in the same step.
func (r *Reading) Read(reset bool) (int, error) {
	if r.Meter.IsLevel && reset {
		return 0, ErrConstant
	}
	mu.Lock()
	defer mu.Unlock()
	value := r.total
	if r.started || r.Meter.IsLevel {
		value += r.Meter.read()
	}
	if reset {
		r.total -= value
	}
	return value, nil
}

// Write sets the value of a counter.
func (r *Reading) Write(value int) error {
	if r.Meter.IsLevel {
		return ErrConstant
	}
	mu.Lock()
	defer mu.Unlock()
	if r.total = value; r.started {
		r.total -= r.Meter.read()
	}
	return nil
}

// Run starts or stops a counter.
func (r *Reading) Run(started bool) error {
	if r.Meter.IsLevel {
		return ErrContinuous
	}
	mu.Lock()
	defer mu.Unlock()
	if started && !r.started {
		r.total -= r.Meter.read()
	} else if !started && r.started {
		r.total += r.Meter.read()
	}
	r.started = started
	return nil
}
