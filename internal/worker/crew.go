// Package worker keeps the processes of a pool, and passes them tasks as bytes.
//
//	crew.go     which worker gets a task, and when one is replaced
//	worker.go   one process, as its parent sees it
//	serve.go    the process itself
//	line.go     the shared memory between the two; poll.go is how each waits for its turn
//
// A worker is no rank. A job is made to fail as a whole, and takes a segment, a launcher and a meeting to start.
package worker

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
)

// ErrClosed refuses a task.
var ErrClosed = fault.New(errors.Join(fault.Arg, os.ErrClosed), "the pool is closed")

// A Crew is a fixed number of places, each with at most one process at a time. Any goroutine may call its methods.
//
// Invariant: len(vacant) <= len(idle). Whoever has taken from vacant owns one place until it puts that back.
type Crew struct {
	name     string // of the function
	maxTasks int
	children *launch.Children

	vacant  chan struct{}
	closing chan struct{}
	Close   func() // waits for the tasks that run, and for the workers to exit

	mu   sync.Mutex
	idle []*worker // a stack, so that a light load stays on a worker that is awake; nil where none could be started
}

// NewCrew returns once all workers are ready.
func NewCrew(name string, size, maxTasks int, stderr io.Writer) (c *Crew, err error) {
	c = &Crew{name: name, maxTasks: maxTasks, children: launch.NewChildren(stderr), vacant: make(chan struct{}, size), closing: make(chan struct{})}
	c.Close = sync.OnceFunc(c.close)
	for range size {
		var w *worker
		if err == nil {
			w, err = start(c.children)
		}
		c.put(w)
	}
	for _, w := range c.idle {
		if err == nil && w.greet(name) != nil {
			err = w.died(context.Background())
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Size is the number of places.
func (c *Crew) Size() int { return cap(c.vacant) }

// Do returns a worker's answer, or else ctx's own error, ErrClosed, a *Died, or why no worker can be started.
func (c *Crew) Do(ctx context.Context, task []byte) ([]byte, error) {
	w, err := c.take(ctx)
	if err != nil {
		return nil, err
	}
	for {
		inherited := w != nil
		if !inherited {
			if w, err = start(c.children); err != nil {
				c.put(nil)
				return nil, fault.New(errors.Join(fault.Spawn, err), "cannot start a worker: %v", err)
			}
		}
		answer, begun, err := w.do(ctx, c.name, task)
		if _, died := errors.AsType[*Died](err); died && !begun && inherited {
			// It died while it was idle, which is not this task's doing.
			w.stop()
			w = nil
			continue
		}
		if w.spent || w.tasks == c.maxTasks {
			go c.replace(w)
		} else {
			c.put(w)
		}
		return answer, err
	}
}

func (c *Crew) take(ctx context.Context) (*worker, error) {
	select {
	case <-c.vacant: // the select below costs more
	default:
		select {
		case <-c.vacant:
		case <-c.closing:
			return nil, ErrClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if err := cmp.Or(c.refusal(), ctx.Err()); err != nil {
		c.vacant <- struct{}{}
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return w, nil
}

func (c *Crew) refusal() error {
	select {
	case <-c.closing:
		return ErrClosed
	default:
		return nil
	}
}

func (c *Crew) put(w *worker) {
	c.mu.Lock()
	c.idle = append(c.idle, w)
	c.mu.Unlock()
	c.vacant <- struct{}{}
}

// replace does not wait for the new worker to be ready. If it cannot be started, the next task tries again, and says why.
func (c *Crew) replace(w *worker) {
	w.stop()
	if w = nil; c.refusal() == nil {
		w, _ = start(c.children)
	}
	c.put(w)
}

func (c *Crew) close() {
	close(c.closing)
	for range c.Size() {
		<-c.vacant
	}
	var stopping sync.WaitGroup
	for _, w := range c.idle {
		if w != nil {
			stopping.Go(w.stop)
		}
	}
	stopping.Wait()
}
