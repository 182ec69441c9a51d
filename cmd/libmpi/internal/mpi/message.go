package mpi

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A mode is a kind of send. A ready send is a standard one.
type mode int

const (
	standard mode = iota
	synchronous
	buffered
)

// Messages travel as bytes, which a Go rank may receive as any type.
func transfer(op string, bytes []byte, rank, tag int) *engine.Transfer {
	return &engine.Transfer{Op: op, Buf: bytes, Elem: elem.Byte, Rank: rank, Tag: tag}
}

// checkDest and checkSource are for the calls that return before the engine would say so.
func (c *communicator) checkDest(rank, tag int)   { succeed(c.engine().CheckEnvelope(rank, tag, false)) }
func (c *communicator) checkSource(rank, tag int) { succeed(c.engine().CheckEnvelope(rank, tag, true)) }

func Send(m mode, d data, dest, tag int, c *communicator) {
	if m == buffered {
		c.sendBuffered(d.check(), dest, tag)
		return
	}
	bytes, ok := d.dense()
	if !ok {
		bytes = d.check().source()
	}
	t := transfer("Send", bytes, dest, tag)
	if m == synchronous {
		t.Op, t.Synchronous = "Ssend", true
	}
	succeed(c.engine().Send(t))
}

func Recv(d data, source, tag int, c *communicator, to statuses) {
	s := d.check().sink()
	_, received, failure := c.engine().Recv(transfer("Recv", s.bytes, source, tag))
	if s.staged != nil || to != MPI_STATUS_IGNORE { // a call here would stand between a message's arrival and the program
		s.deliver(received.Count)
		to.set(outcome{Status: received})
	}
	succeed(failure)
}

func Sendrecv(out data, dest, sendTag int, in data, source, recvTag int, c *communicator, to statuses) {
	c.sendrecv(out.check().source(), dest, sendTag, in.check().sink(), source, recvTag, to)
}

func SendrecvReplace(d data, dest, sendTag, source, recvTag int, c *communicator, to statuses) {
	s := d.check().loaded()
	c.sendrecv(s.bytes, dest, sendTag, s, source, recvTag, to)
}

func (c *communicator) sendrecv(out []byte, dest, sendTag int, in sink, source, recvTag int, to statuses) {
	// Programs often pass overlapping buffers for an end of a grid, where nothing moves.
	if dest == MPI_PROC_NULL {
		out = nil
	}
	if source == MPI_PROC_NULL {
		in = sink{}
	}
	received, failure := c.engine().Sendrecv(transfer("Sendrecv", out, dest, sendTag), transfer("Sendrecv", in.bytes, source, recvTag))
	in.deliver(received.Count)
	to.set(outcome{Status: received})
	succeed(failure)
}

func (r *request) startSend(m mode, from region, dest, tag int) {
	if m == buffered {
		r.comm.sendBuffered(from, dest, tag)
		return
	}
	t := transfer("Isend", from.source(), dest, tag)
	if m == synchronous {
		t.Op, t.Synchronous = "Issend", true
	}
	r.main = r.comm.engine().Isend(t)
}

func (r *request) startReceive(into region, source, tag int) {
	r.main = r.comm.engine().Irecv(transfer("Irecv", r.receiveInto(into), source, tag))
}

func (r *request) receiveInto(into region) []byte {
	s := into.sink()
	if s.staged != nil {
		r.finish = func(n int, failure *fault.Failure) *fault.Failure {
			s.deliver(n)
			return failure
		}
	}
	return s.bytes
}

func Isend(m mode, d data, dest, tag int, c *communicator) handle {
	c.checkDest(dest, tag)
	r := c.newRequest()
	r.startSend(m, d.check(), dest, tag)
	return r.issue()
}

func Irecv(d data, source, tag int, c *communicator) handle {
	c.checkSource(source, tag)
	r := c.newRequest()
	r.startReceive(d.check(), source, tag)
	return r.issue()
}

func Isendrecv(out data, dest, sendTag int, in data, source, recvTag int, c *communicator) handle {
	return c.isendrecv(out.check().source(), dest, sendTag, in.check(), source, recvTag)
}

func IsendrecvReplace(d data, dest, sendTag, source, recvTag int, c *communicator) handle {
	return c.isendrecv(d.check().packed(), dest, sendTag, d.check(), source, recvTag)
}

func (c *communicator) isendrecv(out []byte, dest, sendTag int, in region, source, recvTag int) handle {
	c.checkDest(dest, sendTag)
	c.checkSource(source, recvTag)
	r := c.newRequest()
	r.startReceive(in, source, recvTag)
	r.sends = []engine.Request{c.engine().Isend(transfer("Isendrecv", out, dest, sendTag))}
	return r.issue()
}

func SendInit(m mode, d data, dest, tag int, c *communicator) handle {
	c.checkDest(dest, tag)
	from := d.check()
	return requests.add(&request{comm: c, restart: func(r *request) { r.startSend(m, from, dest, tag) }})
}

func RecvInit(d data, source, tag int, c *communicator) handle {
	c.checkSource(source, tag)
	into := d.check()
	return requests.add(&request{comm: c, restart: func(r *request) { r.startReceive(into, source, tag) }})
}
