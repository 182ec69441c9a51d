package engine

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// While someone observes, each call turns off to its twin here, which makes it again, quietly, and reports it.
// So the short paths bear one load and one branch, and no second frame. The functions of this file are called without the lock.

// beginTransfer returns the zero Span for the library's own messages.
func (c *Comm) beginTransfer(t *Transfer) observe.Span {
	if t.Quiet = true; c.isShadow() {
		return observe.Span{}
	}
	return observe.Begin()
}

func (c *Comm) observedSend(t *Transfer) *fault.Failure {
	span := c.beginTransfer(t)
	failure := c.Send(t)
	span.Moved(t.Op, t.Rank, t.Tag, t.length())
	return failure
}

func (c *Comm) observedIsend(t *Transfer) Request {
	span := c.beginTransfer(t)
	h := c.Isend(t)
	span.Moved(t.Op, t.Rank, t.Tag, t.length())
	return h
}

func (c *Comm) observedRecv(t *Transfer) ([]byte, Status, *fault.Failure) {
	span := c.beginTransfer(t)
	buf, status, failure := c.Recv(t)
	span.Moved(t.Op, status.Source, status.Tag, status.Count*t.Elem.Size)
	return buf, status, failure
}

func (c *Comm) observedIrecv(t *Transfer) Request {
	span := c.beginTransfer(t)
	h := c.Irecv(t)
	span.Moved(t.Op, t.Rank, t.Tag, t.length())
	return h
}

func (c *Comm) observedSendrecv(out, in *Transfer) (Status, *fault.Failure) {
	span := c.beginTransfer(out)
	status, failure := c.Sendrecv(out, in)
	span.Moved(out.Op, out.Rank, out.Tag, out.length()+status.Count*in.Elem.Size)
	return status, failure
}

func (c *Comm) observedProbe(t *Transfer, wait bool) (Message, bool, *fault.Failure) {
	span := c.beginTransfer(t)
	m, found, failure := c.Probe(t, wait)
	if found {
		span.Moved(t.Op, m.Source, m.Tag, 0)
	} else {
		span.Moved(t.Op, t.Rank, t.Tag, 0)
	}
	return m, found, failure
}

func (c *Comm) observedCollective(op string, call *coll.Call) *fault.Failure {
	if call.Quiet = true; call.Mode == coll.Creating {
		return c.Collective(op, call)
	}
	span, root, bytes := observe.Begin(), call.Kind.Root(call.Root), call.Bytes()
	failure := c.Collective(op, call)
	if c.scratch != nil {
		// The caller has yet to read its result from there, and an observer may make a collective of its own.
		scratch := c.scratch
		c.scratch = nil
		defer func() { c.scratch = scratch }()
	}
	span.Moved(op, root, sentinel.Undefined, bytes)
	return failure
}

func (c *Comm) observedIcollective(op string, call *coll.Call) Request {
	call.Quiet = true
	span, root, bytes := observe.Begin(), call.Kind.Root(call.Root), call.Bytes()
	h := c.Icollective(op, call)
	span.Moved(op, root, sentinel.Undefined, bytes)
	return h
}
