package engine

import "github.com/shmpi/shmpi/internal/sentinel"

// A Destination is a variable of the caller's that a nonblocking receive of any length has to set before it is done.
// Its methods run under the engine's lock, on any goroutine, and must not panic.
type Destination interface {
	// Open returns the buffer to which the message is appended.
	Open() []byte
	// Store takes that buffer back, with the message from start on, and returns the count for the status.
	Store(all []byte, start int) (count int, err error)
	// Restore takes it back without a message.
	Restore(all []byte)
}

// IrecvInto is Irecv for a transfer that appends, to the buffer of a destination. Observers do not hear of it.
func (c *Comm) IrecvInto(t *Transfer, into Destination) Request {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	t.Buf, t.Appends = into.Open(), true
	h := c.post(t)
	if h.r.into = into; h.r.state == done {
		h.r.closeDestination()
	}
	return h
}

// closeDestination is the last step of a receive that has one.
func (r *request) closeDestination() {
	into, start, count := r.into, len(r.buf)-r.kept, 0
	if r.into = nil; r.err != nil || r.rank == sentinel.ProcNull {
		into.Restore(r.buf[:start])
	} else {
		count, r.err = into.Store(r.buf, start)
	}
	r.kept = count * r.elem.Size
}
