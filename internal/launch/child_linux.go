package launch

import (
	"context"
	"io"
	"os"
	"runtime"
	"sync"
)

// Children are processes that belong to no job. They are kept as ranks are: each leads a process group, which dies
// with this process and leaves nothing behind, and their lines on stderr never mix.
type Children struct{ stderr *sink }

// NewChildren drops the children's stderr once the writer has failed.
func NewChildren(stderr io.Writer) *Children {
	return &Children{&sink{w: stderr, broken: func(error) {}}}
}

// A Child is one of them. Any goroutine may call its methods.
type Child struct {
	exited, over chan struct{}
	death        Death

	mu      sync.Mutex // for process.kill
	process *process
}

// Start starts a child with no input and our stdout. It gets the files as its descriptors from 3 on.
func (cs *Children) Start(program *Program, files ...*os.File) (*Child, error) {
	stderr, writeEnd, err := newStream(cs.stderr)
	if err != nil {
		return nil, err
	}
	defer closeAll(writeEnd)
	c, started := &Child{exited: make(chan struct{}), over: make(chan struct{})}, make(chan error)
	stderr.tail = new(tail)
	var forwarding sync.WaitGroup
	forwarding.Go(stderr.forward)
	go func() {
		defer close(c.over)
		runtime.LockOSThread() // the child dies with this thread
		err := c.start(program, writeEnd, files)
		if started <- err; err == nil {
			c.wait()
		}
		runtime.UnlockOSThread()
		stderr.stop()
		forwarding.Wait()
		c.death.Stderr = stderr.tail.bytes()
	}()
	if err := <-started; err != nil {
		<-c.over
		return nil, err
	}
	return c, nil
}

func (c *Child) start(program *Program, stderr int, files []*os.File) error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer func() { _ = null.Close() }()
	descriptors := []int{int(null.Fd()), int(os.Stdout.Fd()), stderr}
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	c.process, err = startProcess(program, lastOfEach(environment(program)), descriptors...)
	return err
}

func (c *Child) wait() {
	var failure *Failure
	if failure, c.death.Signal = c.process.wait(); failure != nil {
		c.death.Code = failure.Code
	}
	c.Kill() // what it has left behind
	close(c.exited)
}

// Kill kills the child and its group. It is safe at any time.
func (c *Child) Kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.process.kill()
}

// Exited is closed once the child has been reaped.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Wait waits until the child has exited, and its stderr is written. It returns nil if ctx ends first.
func (c *Child) Wait(ctx context.Context) *Death {
	select {
	case <-c.over:
		return &c.death
	case <-ctx.Done():
		return nil
	}
}

// ownExecutable is the path of the file that this process runs, also if that has been deleted or replaced.
func ownExecutable() string {
	const own = "/proc/self/exe" // which a child has from its parent until it executes; but ps would call it exe
	path, _ := os.Executable()
	named, namedErr := os.Stat(path)
	running, err := os.Stat(own)
	if namedErr == nil && (err != nil || os.SameFile(named, running)) {
		return path
	}
	return own
}
