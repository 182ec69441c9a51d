package engine

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/match"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
)

// Recv receives a message. It returns the buffer, which has grown if t appends.
func (c *Comm) Recv(t *Transfer) ([]byte, Status, *fault.Failure) {
	if observe.On() && !t.Quiet {
		return c.observedRecv(t)
	}
	e := c.engine
	e.mu.Lock()
	e.progressNowAndThenOrUnlock()
	n, tag := c.receiveAtOnce(t)
	if n < 0 {
		return c.recvAndUnlock(t)
	}
	e.mu.Unlock()
	return t.Buf, Status{t.Rank, int(tag), t.Elem.Count(n)}, nil
}

// recvAndUnlock is apart so that the short path bears no defer.
func (c *Comm) recvAndUnlock(t *Transfer) ([]byte, Status, *fault.Failure) {
	defer c.engine.mu.Unlock()
	r := c.startReceive(t)
	c.engine.await(r)
	buf := r.buf
	status, failure := r.take()
	return buf, status, failure
}

// Irecv starts a receive.
func (c *Comm) Irecv(t *Transfer) Request {
	if observe.On() && !t.Quiet {
		return c.observedIrecv(t)
	}
	e := c.engine
	e.mu.Lock()
	h := c.post(t)
	e.mu.Unlock()
	return h
}

// A Posting is a receive for IrecvEach, which sets its request.
type Posting struct {
	Comm     *Comm
	Transfer Transfer
	Request  Request
}

// IrecvEach is Irecv for several receives, under one hold of the lock. Observers do not hear of them.
func (e *Engine) IrecvEach(postings []Posting) {
	e.mu.Lock()
	for i := range postings {
		p := &postings[i]
		p.Request = p.Comm.post(&p.Transfer)
	}
	e.mu.Unlock()
}

func (c *Comm) post(t *Transfer) Request {
	r := c.postAtOnce(t)
	if r == nil {
		r = c.startReceive(t)
	}
	return r.handle()
}

// Sendrecv runs a send and a receive side by side. If either is refused, neither starts.
func (c *Comm) Sendrecv(out, in *Transfer) (Status, *fault.Failure) {
	if observe.On() && !out.Quiet {
		return c.observedSendrecv(out, in)
	}
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	e.progressNowAndThen()
	if c.check(out, false) != nil {
		return e.finish(c.startSend(out))
	}
	if c.check(in, true) != nil {
		return e.finish(c.startReceive(in))
	}
	if elem.Overlap(out.Buf, in.Buf) {
		if !elem.Same(out.Buf, in.Buf) {
			return emptyStatus, c.Failure(out.Op, fault.New(fault.Buffer, "the two buffers overlap, but are not the same slice"))
		}
		out.Buf = e.buffers.get(len(in.Buf))
		defer e.buffers.put(out.Buf)
		simd.Copy(out.Buf, in.Buf)
	}
	if c.sendAtOnce(out) {
		if n, tag := c.receiveAtOnce(in); n >= 0 {
			return Status{in.Rank, int(tag), in.Elem.Count(n)}, nil
		}
		return e.finish(c.startReceive(in))
	}
	receive, sent := c.startReceive(in), false
	defer func() {
		if !sent { // an operator has panicked
			receive.disown()
		}
	}()
	_, failure := e.finish(c.startSend(out))
	if sent = true; failure != nil {
		receive.cancelReceive()
	}
	status, receiveFailure := e.finish(receive)
	return status, cmp.Or(failure, receiveFailure)
}

func (r *request) pattern() match.Key { return match.Key{Source: int32(r.rank), Tag: int32(r.tag)} }

// startReceive takes the oldest unexpected message that fits, or else posts the receive.
func (c *Comm) startReceive(t *Transfer) *request {
	r := c.newTransfer(receiving, t)
	if r.state == done {
		return r
	}
	if m := c.unexpected.Message(r.pattern()); m != nil {
		r.takeOver(c.takeUnexpected(m.Owner))
	} else if err := c.unreachable(r); err != nil {
		r.complete(err)
	} else {
		r.entry.Key = r.pattern()
		r.moveTo(posted)
	}
	return r
}

// accept binds the receive r to a message of the given length, and decides how much of it to keep.
func (r *request) accept(p *Peer, f *link.Frame, length int) {
	r.peer, r.rank, r.tag, r.length = p, int(f.Source), int(f.Tag), length
	switch {
	case f.Type != r.elem.Code && !r.suits(f.Type):
	case r.appends && segment.Affordable(length) != nil:
		r.err = fault.New(fault.NoMemory, "message of %s is longer than the memory that is free", f.Type.Amount(length))
	case r.appends:
		r.start, r.kept = len(r.buf), length
		r.buf = slices.Grow(r.buf, length)[:r.start+length]
	case length > r.room():
		r.kept = r.room()
		r.err = fault.New(fault.Truncated, "message of %s is longer than the buffer of %d", r.elem.Code.Amount(length), r.kept/r.elem.Size)
	default:
		r.kept = length
	}
}

// suits reports whether r's message, which has another type than r, can be read as r's. If not, r has its error.
func (r *request) suits(code elem.Code) bool {
	if code.Matches(r.elem.Code) && r.length%r.elem.Size == 0 {
		return true
	}
	r.err = fault.New(fault.Type, "message of %s cannot be received as %v", code.Amount(r.length), r.elem.Code)
	return false
}
