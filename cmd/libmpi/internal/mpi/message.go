package mpi

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
)

// A mode is a kind of send. A ready send is a standard one.
type mode int

const (
	standard mode = iota
	synchronous
	buffered
)

// Messages travel as bytes, which a Go rank may receive as any type.
func transfer(op string, rank, tag int) *engine.Transfer {
	return &engine.Transfer{Op: op, Elem: elem.Byte, Rank: rank, Tag: tag}
}

// checkDest and checkSource are for the calls that return before the engine would say so.
func (c *communicator) checkDest(rank, tag int)   { succeed(c.engine().CheckEnvelope(rank, tag, false)) }
func (c *communicator) checkSource(rank, tag int) { succeed(c.engine().CheckEnvelope(rank, tag, true)) }

// over gives t a region as its buffer.
func over(t *engine.Transfer, r region) *engine.Transfer {
	var dense bool
	if t.Buf, dense = r.View(r.address, r.count); !dense {
		t.Gapped = r.buffer()
	}
	return t
}

// send describes a send that is not buffered.
func (m mode) send(t *engine.Transfer, synchronousOp string) *engine.Transfer {
	if m == synchronous {
		t.Op, t.Synchronous = synchronousOp, true
	}
	return t
}

func Send(m mode, d data, dest, tag int, c *communicator) {
	if m == buffered {
		c.sendBuffered(d.check(), dest, tag)
		return
	}
	succeed(c.engine().Send(m.send(over(transfer("Send", dest, tag), d.check()), "Ssend")))
}

func Recv(d data, source, tag int, c *communicator, to statuses) {
	_, received, failure := c.engine().Recv(over(transfer("Recv", source, tag), d.check()))
	if to != MPI_STATUS_IGNORE { // a call here would stand between a message's arrival and the program
		to.set(outcome{Status: received})
	}
	succeed(failure)
}

func Sendrecv(out data, dest, sendTag int, in data, source, recvTag int, c *communicator, to statuses) {
	from, into := out.check(), in.check()
	send, receive := transfer("Sendrecv", dest, sendTag), transfer("Sendrecv", source, recvTag)
	// Programs often pass overlapping buffers for an end of a grid, where nothing moves.
	if source != MPI_PROC_NULL {
		over(receive, into)
	}
	if dest != MPI_PROC_NULL && from == into { // the engine makes such a copy only of a buffer without gaps
		send.Buf = from.source()
	} else if dest != MPI_PROC_NULL {
		over(send, from)
	}
	received, failure := c.engine().Sendrecv(send, receive)
	to.set(outcome{Status: received})
	succeed(failure)
}

func SendrecvReplace(d data, dest, sendTag, source, recvTag int, c *communicator, to statuses) {
	Sendrecv(d, dest, sendTag, d, source, recvTag, c, to)
}

// startSend returns no request if the send is done already.
func (c *communicator) startSend(m mode, from region, dest, tag int) engine.Request {
	if m == buffered {
		c.sendBuffered(from, dest, tag)
		return engine.Request{}
	}
	t := m.send(over(transfer("Isend", dest, tag), from), "Issend")
	t.Forgets = true
	return c.engine().Isend(t)
}

func (c *communicator) startReceive(into region, source, tag int) engine.Request {
	return c.engine().Irecv(over(transfer("Irecv", source, tag), into))
}

func Isend(m mode, d data, dest, tag int, c *communicator) handle {
	c.checkDest(dest, tag)
	started := c.startSend(m, d.check(), dest, tag)
	if started == (engine.Request{}) {
		return sent.handle
	}
	if anyNoted() { // their messages are likely to be as long, and to wait for an answer
		postNoted()
	}
	return c.pending(started)
}

func Irecv(d data, source, tag int, c *communicator) handle {
	c.checkSource(source, tag)
	return c.pending(c.startReceive(d.check(), source, tag))
}

func Isendrecv(out data, dest, sendTag int, in data, source, recvTag int, c *communicator) handle {
	from, into := out.check(), in.check()
	c.checkDest(dest, sendTag)
	c.checkSource(source, recvTag)
	send := transfer("Isendrecv", dest, sendTag)
	if from == into {
		send.Buf = from.packed()
	} else {
		over(send, from)
	}
	r := &request{comm: c, main: c.startReceive(into, source, recvTag)}
	r.sends = []engine.Request{c.engine().Isend(send)}
	return r.issue()
}

func IsendrecvReplace(d data, dest, sendTag, source, recvTag int, c *communicator) handle {
	return Isendrecv(d, dest, sendTag, d, source, recvTag, c)
}

func SendInit(m mode, d data, dest, tag int, c *communicator) handle {
	c.checkDest(dest, tag)
	from := d.check()
	return c.persistent(&request{restart: func() engine.Request { return c.startSend(m, from, dest, tag) }})
}

func RecvInit(d data, source, tag int, c *communicator) handle {
	c.checkSource(source, tag)
	into := d.check()
	return c.persistent(&request{restart: func() engine.Request { return c.startReceive(into, source, tag) }})
}
