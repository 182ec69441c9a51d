package comm

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/names"
	"github.com/shmpi/shmpi/internal/port"
)

var job = struct {
	sync.Mutex
	tried    bool
	launcher launcher
	brood    *launch.Brood // nil unless this process has had to launch a job itself
}{launcher: nobody{}}

// Run is [Init], main and [Finalize]. If main fails or panics, Run does not return:
// the whole job ends, with the message and a code that is not zero.
func Run(main func(world *Comm) error) {
	world, err := Init()
	if err != nil {
		exit(1, err.Error())
	}
	defer func() {
		if v := recover(); v != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n\n%s", v, debug.Stack())
			exit(2, fmt.Sprintf("panic: %v", v))
		}
	}()
	if err := main(world); err != nil {
		exit(1, err.Error())
	}
	// ErrComm means that main has called Finalize itself.
	if err := Finalize(); err != nil && !errors.Is(err, ErrComm) {
		exit(1, err.Error())
	}
}

// Init joins the job, and returns the communicator of all its ranks. A process may call it once.
// Started without a launcher, the process is rank 0 of 1.
func Init() (*Comm, error) {
	job.Lock()
	defer job.Unlock()
	if job.tried {
		return nil, localError("Init", fault.New(fault.Comm, "a process can call Init only once"))
	}
	job.tried = true
	world, err := joinJob()
	if err != nil {
		return nil, localError("Init", fmt.Errorf("%w: %w", fault.Comm, err))
	}
	if err := meetParent(world); err != nil {
		return nil, err
	}
	return (*Comm)(world), nil
}

// Finalize leaves the job for good. Completed sends can still be received, and open requests
// end with [ErrCanceled]. It never waits for another rank's Finalize, but does
// wait until other hosts have what was sent. Without shmrun, it gives the jobs that this process spawned 2 s to end.
func Finalize() error {
	job.Lock()
	defer job.Unlock()
	if err := engine.Stop(); err != nil {
		return localError("Finalize", err)
	}
	names.UnpublishAll()
	port.CloseAll()
	if job.brood != nil {
		job.brood.Outlive(nil)
	}
	job.launcher.Leave()
	return nil
}

// Abort ends the whole job with this exit code, or with 1 if its low byte is 0.
func Abort(code int) {
	message := fmt.Sprintf("called Abort(%d)", code)
	if code &= 0xff; code == 0 {
		code = 1
	}
	exit(code, message)
}

func exit(code int, message string) {
	job.Lock()
	job.launcher.Fail(code, message)
	os.Exit(code)
}
