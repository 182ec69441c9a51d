package worker

import (
	"context"
	"time"

	"github.com/shmpi/shmpi/internal/launch"
)

// exitPatience is how long a worker may take to exit once it is told to, or has hung up. It is then killed.
const exitPatience = 2 * time.Second

// Died is the error of a task whose worker has died.
type Died struct{ *launch.Death }

func (d *Died) Error() string {
	return "the worker has died: " + launch.DescribeDeath(d.Code, d.Killer(), d.Stderr)
}

// A worker belongs to whoever owns its place in the crew.
type worker struct {
	child   *launch.Child
	line    *line
	greeted bool
	spent   bool // it has died, or been killed
	tasks   int
}

func start(children *launch.Children) (*worker, error) {
	line, theirs, err := newLine()
	if err != nil {
		return nil, err
	}
	program := launch.Self()
	program.Env, program.Dir = []string{variable + "=1"}, "" // a task's paths start where its caller's do
	child, err := children.Start(&program, theirs...)
	for _, file := range theirs {
		_ = file.Close()
	}
	if err != nil {
		line.close()
		return nil, err
	}
	go func() {
		<-child.Exited()
		line.hangUp() // some other process may have inherited the worker's end
	}()
	return &worker{child: child, line: line}, nil
}

// greet names the function, and waits until the worker has found it.
func (w *worker) greet(name string) (err error) {
	if !w.greeted {
		w.greeted = true
		_, err = w.line.ask([]byte(name))
	}
	return err
}

// do fails with ctx's error or a *Died, and then says whether the task may have begun.
func (w *worker) do(ctx context.Context, name string, task []byte) (answer []byte, begun bool, err error) {
	spare := func() bool { return true }
	if ctx.Done() != nil {
		spare = context.AfterFunc(ctx, w.child.Kill)
	}
	if err = w.greet(name); err == nil {
		w.tasks++
		answer, err = w.line.ask(task)
	}
	killed := !spare()
	switch w.spent = killed || err != nil; {
	case err == nil:
		return answer, true, nil
	case killed:
		<-w.child.Exited()
		return nil, true, ctx.Err()
	default:
		died := w.died(ctx)
		return nil, w.tasks > 0 && w.line.memory.begun.Load() == uint64(w.tasks), died
	}
}

// died is for a worker whose line has failed. It returns a *Died, unless ctx ends while the worker's stderr is being written.
func (w *worker) died(ctx context.Context) error {
	w.line.hangUp()
	defer time.AfterFunc(exitPatience, w.child.Kill).Stop()
	if death := w.child.Wait(ctx); death != nil {
		return &Died{death}
	}
	return ctx.Err()
}

// stop lets a worker that is sound exit by itself, so that it writes its coverage data.
func (w *worker) stop() {
	_ = w.died(context.Background())
	w.line.close()
}
