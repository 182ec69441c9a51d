// Package pool runs a function in worker processes, for work that may crash, leak or hang.
//
//	var resize = pool.Register("resize", func(name string) ([]byte, error) { ... })
//
//	func main() {
//		pool.Main()
//		p, err := pool.New(resize, pool.Options{})
//		...
//		defer p.Close()
//		thumbnail, err := p.Do(ctx, "cat.png")
//	}
//
// A worker is the same program, started again. Inputs and results are any values that [comm.SendValue] takes, and pass through
// shared memory. A pool needs no launcher and no [comm.Init], and it also works inside a rank, whose CPUs its workers then share.
// Workers die with the process that started them, and so do the processes that they start and leave in their process group.
//
// Errors of the pool itself are [*comm.OpError].
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/worker"
)

// Options say how a pool keeps its workers.
type Options struct {
	Workers  int       // 0 means one for each usable core; the most is 1,024
	MaxTasks int       // a worker is replaced after so many; 0 means never
	Stderr   io.Writer // gets the workers' stderr in whole lines, from one goroutine at a time; nil means ours
}

// A Pool is a fixed number of workers, each of which runs one task at a time. Any goroutine may call its methods.
type Pool[In, Out any] struct {
	crew *worker.Crew
}

// New starts the workers, and returns when they are ready.
func New[In, Out any](f *Func[In, Out], o Options) (*Pool[In, Out], error) {
	if err := cmp.Or(f.check(), o.check()); err != nil {
		return nil, opError("New", err)
	}
	if o.Workers == 0 {
		machine, err := affinity.Current()
		if err != nil {
			return nil, opError("New", err)
		}
		o.Workers = min(machine.DefaultRanks(), launch.MaxRanks)
	}
	if o.Stderr == nil {
		o.Stderr = os.Stderr
	}
	crew, err := worker.NewCrew(f.name, o.Workers, o.MaxTasks, o.Stderr)
	if err != nil {
		return nil, opError("New", fmt.Errorf("%w: %w", fault.Spawn, exported(err)))
	}
	return &Pool[In, Out]{crew}, nil
}

func (o *Options) check() error {
	switch {
	case o.Workers < 0 || o.Workers > launch.MaxRanks:
		return fault.New(fault.Arg, "Workers is %d, and must be from 0 to %d", o.Workers, launch.MaxRanks)
	case o.MaxTasks < 0:
		return fault.New(fault.Arg, "MaxTasks is %d, and must be 0 or more", o.MaxTasks)
	default:
		return nil
	}
}

// Do runs one task on the next free worker. No task runs twice.
//
//   - An error from the function keeps its text, and nothing else. The result is then the zero value.
//   - When ctx ends, the worker is killed and replaced, and Do returns ctx's error.
//   - If the worker dies, of a panic too, [errors.As] finds a [*comm.ExitError] with Rank 0, and it is replaced.
//
// A worker's stdout is ours, and it has no stdin.
func (p *Pool[In, Out]) Do(ctx context.Context, in In) (out Out, err error) {
	task, err := value.Encode(in)
	if err = cmp.Or(p.check(ctx), err); err != nil {
		return out, opError("Do", err)
	}
	return p.run(ctx, "Do", task)
}

func (p *Pool[In, Out]) check(ctx context.Context) error {
	switch {
	case p == nil || p.crew == nil:
		return fault.New(fault.Arg, "the pool is nil, or was not made by New")
	case ctx == nil:
		return fault.ErrNilContext
	default:
		return nil
	}
}

func (p *Pool[In, Out]) run(ctx context.Context, op string, task []byte) (out Out, err error) {
	answer, err := p.crew.Do(ctx, task)
	if err != nil && errors.Is(err, ctx.Err()) {
		return out, err
	} else if err != nil {
		return out, opError(op, exported(err))
	}
	out, taskErr, err := decodeAnswer[Out](answer)
	return out, cmp.Or(opError(op, err), taskErr)
}

// Close waits for the tasks that are running, and for the workers to exit. Calls that still wait for a worker, and later ones,
// fail with an error that matches [os.ErrClosed]. Close may be called again.
func (p *Pool[In, Out]) Close() error {
	if err := p.check(context.Background()); err != nil {
		return opError("Close", err)
	}
	p.crew.Close()
	return nil
}

// exported turns a worker's death into the error that users know.
func exported(err error) error {
	if died, ok := errors.AsType[*worker.Died](err); ok {
		return fault.New(&comm.ExitError{Code: died.Code, Signal: died.Killer(), Stderr: died.Stderr}, "%v", err)
	}
	return err
}

func opError(op string, err error) error {
	if err == nil {
		return nil
	}
	return &comm.OpError{Op: "pool." + op, Rank: comm.Undefined, Peer: comm.Undefined, Err: err}
}
