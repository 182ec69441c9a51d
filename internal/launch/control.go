package launch

import (
	"encoding/gob"
	"errors"
	"io"
	"syscall"
)

// Each parent of a spawned job may have a channel to the job's launcher, on which it signals the job and learns how it
// ends. The parents attach before their root sends the Order, so the job cannot end first. The channel carries gobs:
//
//	parent               launcher
//	Order.ID        ->
//	                <-   true
//	syscall.Signal  ->   any number
//	                <-   Outcome, upon which the parent hangs up

// An Outcome is how a spawned job has ended.
type Outcome struct {
	Cause string // empty if every rank exited with 0
	Death *Death // of the rank that was the cause, if one was
}

// A control is the launcher's end of all those channels to one job.
type control struct {
	attached int // under SpawnedJobs.mu
	signals  chan syscall.Signal
	over     chan struct{} // closed once outcome is set
	outcome  Outcome
}

// attach returns the control of a job that may not have been ordered yet. It is forgotten when all have detached.
func (b *SpawnedJobs) attach(id uint64) (c *control, detach func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.controls == nil {
		b.controls = map[uint64]*control{}
	}
	if c = b.controls[id]; c == nil {
		c = &control{signals: make(chan syscall.Signal), over: make(chan struct{})}
		b.controls[id] = c
	}
	c.attached++
	return c, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if c.attached--; c.attached == 0 {
			delete(b.controls, id)
		}
	}
}

// ServeControl serves one parent, and closes the channel.
func (b *SpawnedJobs) ServeControl(channel io.ReadWriteCloser) {
	defer func() { _ = channel.Close() }()
	from, to := gob.NewDecoder(channel), gob.NewEncoder(channel)
	var id uint64
	if from.Decode(&id) != nil {
		return
	}
	c, detach := b.attach(id)
	defer detach()
	if to.Encode(true) != nil {
		return
	}
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		for sig := syscall.Signal(0); from.Decode(&sig) == nil; {
			select {
			case c.signals <- sig:
			case <-c.over:
			}
		}
	}()
	select {
	case <-c.over:
		if to.Encode(c.outcome) == nil {
			<-hungUp // to close over an unread signal would reset the connection, and the outcome could be lost
		}
	case <-hungUp:
	}
}

// A Controller is a parent's end of the channel. Any goroutine may call its methods.
type Controller struct {
	channel io.Closer
	to      *gob.Encoder
	over    chan struct{}
	outcome Outcome
	lost    error
}

// Attach takes over a channel of join.ControlTopic.
func Attach(channel io.ReadWriteCloser, id uint64) (*Controller, error) {
	c, from := &Controller{channel: channel, to: gob.NewEncoder(channel), over: make(chan struct{})}, gob.NewDecoder(channel)
	err := c.to.Encode(id)
	if err == nil {
		err = from.Decode(new(bool))
	}
	if err != nil {
		return nil, errors.Join(err, channel.Close())
	}
	go func() {
		c.lost = from.Decode(&c.outcome)
		c.Close()
		close(c.over)
	}()
	return c, nil
}

// Signal fails only once the job is over, or about to be known to be.
func (c *Controller) Signal(sig syscall.Signal) error { return c.to.Encode(sig) }

// Over is closed once the job has ended, or the launcher is out of reach.
func (c *Controller) Over() <-chan struct{} { return c.over }

// Outcome waits for Over.
func (c *Controller) Outcome() (Outcome, error) {
	<-c.over
	return c.outcome, c.lost
}

// Close gives up on a job that was never made.
func (c *Controller) Close() { _ = c.channel.Close() }
