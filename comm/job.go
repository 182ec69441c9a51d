package comm

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"weak"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
)

// A Job is the processes that one [Comm.Spawn] or [Comm.SpawnMultiple] has started. Its methods are not collective.
//
// A parent that is a rank of the root's job under shmrun or [RunN] deals with the launcher itself.
// Any other goes through the root's process, and gets [ErrPeerGone] if that exits before the job does.
type Job struct {
	controller *launch.Controller
	err        error // why there is none
}

var jobs sync.Map // weak.Pointer[Comm] to *Job, for as long as the communicator can be reached

func (c *Comm) setJob(j *Job) {
	key := weak.Make(c)
	jobs.Store(key, j)
	runtime.AddCleanup(c, func(key weak.Pointer[Comm]) { jobs.Delete(key) }, key)
}

// Job is nil unless c came from [Comm.Spawn] or [Comm.SpawnMultiple], on any of the parents.
// It stays valid after [Comm.Disconnect] and [Comm.Free].
func (c *Comm) Job() *Job {
	j, _ := jobs.Load(weak.Make(c))
	job, _ := j.(*Job)
	return job
}

// Signal sends sig once to every rank of the job, on any host, and not to the jobs that those have spawned. It does not wait
// for the signal to arrive. Once the job is known to have ended, the error matches [os.ErrProcessDone] and [ErrPeerGone].
func (j *Job) Signal(sig os.Signal) error {
	const op, highest = "Job.Signal", 64
	defer observe.Begin().End(op)
	number, ok := sig.(syscall.Signal)
	if !ok || number < 0 || number > highest {
		return localError(op, fault.New(fault.Arg, "%v is not a signal of Linux", sig))
	}
	if err := j.check(); err != nil || j.controller.Signal(number) == nil {
		return localError(op, err)
	}
	if _, err := j.controller.Outcome(); err != nil {
		return localError(op, launcherLost(err))
	}
	return localError(op, fmt.Errorf("%w: %w", fault.New(fault.PeerGone, "the job has ended"), os.ErrProcessDone))
}

// Wait returns nil once every rank has exited with 0 and its output is written. If the job fails, [errors.As] finds the
// [*ExitError] of the rank that was the cause. If ctx ends first, Wait returns ctx's error, and may be called again.
// Like any wait it advances pending work.
func (j *Job) Wait(ctx context.Context) error {
	const op = "Job.Wait"
	defer observe.Begin().End(op)
	if err := j.check(); err != nil {
		return localError(op, err)
	}
	if ctx == nil {
		return localError(op, fault.ErrNilContext)
	}
	if !j.await(ctx, op) {
		return ctx.Err()
	}
	switch outcome, err := j.controller.Outcome(); {
	case err != nil:
		return localError(op, launcherLost(err))
	case outcome.Death != nil:
		d := outcome.Death
		return localError(op, fault.New(&ExitError{d.Rank, d.Code, d.Killer(), d.Stderr}, "the spawned job has failed: %s", outcome.Cause))
	case outcome.Cause != "":
		return localError(op, fault.New(fault.PeerGone, "the spawned job has failed: %s", outcome.Cause))
	default:
		return nil
	}
}

// await reports whether the job is over.
func (j *Job) await(ctx context.Context, op string) (over bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	wait := func() {
		select {
		case <-j.controller.Over():
		case <-ctx.Done():
		}
	}
	if process.Engine.Running() != nil {
		wait()
	} else { // not ProgressWhile, during which none of the rank's waits would poll
		request, keep := process.Engine.Self().Promise(op)
		go func() {
			wait()
			keep()
		}()
		_, _ = request.Wait(context.Background())
	}
	select {
	case <-j.controller.Over():
		return true
	default:
		return false
	}
}

func (j *Job) check() error {
	switch {
	case j != nil && j.err != nil:
		return launcherLost(j.err)
	case j == nil || j.controller == nil:
		return fault.New(fault.Arg, "the job is nil: only a communicator from Spawn has one")
	default:
		return nil
	}
}

func launcherLost(err error) error {
	return fault.New(fault.PeerGone, "the job's launcher is out of reach: %v", err)
}

// An ExitError is the end of a rank of a spawned job, or of a worker of a pool.
type ExitError struct {
	Rank, Code int       // Code is 128+N for signal N
	Signal     os.Signal // nil if it exited
	// Stderr is the last 32 KiB of what it wrote there. A rank's stdout is in it too
	// if the launcher's two streams lead to one place, unless the job was spawned with the hint quiet.
	Stderr []byte
}

// Error quotes the line of Stderr that starts the report of a panic, or else the last.
func (e *ExitError) Error() string {
	return fmt.Sprintf("rank %d: %s", e.Rank, launch.DescribeDeath(e.Code, e.Signal, e.Stderr))
}
