package comm

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/process"
)

// Run is [Init], main and [Finalize]. If main fails or panics, Run does not return:
// the whole job ends, with the message and a code that is not zero.
func Run(main func(world *Comm) error) {
	world, err := Init()
	if err != nil {
		process.Exit(1, err.Error())
	}
	defer func() {
		if v := recover(); v != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n\n%s", v, debug.Stack())
			process.Exit(2, fmt.Sprintf("panic: %v", v))
		}
	}()
	if err := main(world); err != nil {
		process.Exit(1, err.Error())
	}
	// ErrComm means that main has called Finalize itself.
	if err := Finalize(); err != nil && !errors.Is(err, ErrComm) {
		process.Exit(1, err.Error())
	}
}

// RunN is [Run] for a program that starts its own ranks, so that one binary is all that ships. 0 ranks means one
// for each usable core. Under a launcher, and so in each of those ranks, it is Run, and ranks is ignored.
//
// Otherwise this process becomes the job's launcher, and RunN does not return. It runs the program again for each rank, with
// the same arguments, so code before RunN runs in every process. Placement, streams, signals, the stall report and the
// exit code are those of shmrun.
func RunN(ranks int, main func(world *Comm) error) {
	if process.MayStartRanks() {
		launch.RunSelf(ranks)
	}
	Run(main)
}

var joined atomic.Pointer[Comm]

// World is what [Init] returned. It is nil before that, and after [Finalize].
func World() *Comm { return joined.Load() }

// Init joins the job, and returns the communicator of all its ranks. A process may call it once.
// Started without a launcher, the process is rank 0 of 1.
func Init() (*Comm, error) {
	world, err := process.Join()
	if err != nil {
		return nil, localError("Init", err)
	}
	if err := meetParent(world); err != nil {
		return nil, err
	}
	joined.Store((*Comm)(world))
	return (*Comm)(world), nil
}

// Finalize leaves the job for good. Completed sends can still be received, and open requests
// end with [ErrCanceled], though a sender may still be writing to one whose buffer is from [Alloc].
// It never waits for another rank's Finalize, but does wait until other hosts have what was sent.
// Without shmrun, it gives the jobs that this process spawned 2 s to end.
func Finalize() error {
	joined.Store(nil)
	return localError("Finalize", process.Leave())
}

// Abort ends the whole job with this exit code, or with 1 if its low byte is 0.
func Abort(code int) { process.Exit(code, fmt.Sprintf("called Abort(%d)", code)) }

// AppNum says which of the job's commands this rank runs: under `shmrun a : b`, it is
// 0 in a and 1 in b. It is 0 without a launcher. Under shmrun it may be called before [Init].
func AppNum() int { return process.AppNum() }
