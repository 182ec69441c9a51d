package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/match"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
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
	if p := c.sourceAtOnce(t); p != nil {
		if n, tag := p.shared.TakeMessage(t.Buf, int32(t.Tag), t.Elem.Code, c.context, e.cpu.spins()/2); n >= 0 {
			p.spoke = true
			e.mu.Unlock()
			return t.Buf, Status{t.Rank, int(tag), t.Elem.Count(n)}, nil
		}
	}
	return c.recvAndUnlock(t)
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
	c.engine.mu.Lock()
	h := c.startReceive(t).handle()
	c.engine.mu.Unlock()
	return h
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
			return emptyStatus, c.failure(out.Op, sentinel.Undefined,
				fault.New(fault.Buffer, "the two buffers overlap, but are not the same slice"))
		}
		out.Buf = e.buffers.get(len(in.Buf))
		defer e.buffers.put(out.Buf)
		simd.Copy(out.Buf, in.Buf)
	}
	if c.sendAtOnce(out) {
		if p := c.sourceAtOnce(in); p != nil {
			if n, tag := p.shared.TakeMessage(in.Buf, int32(in.Tag), in.Elem.Code, c.context, e.cpu.spins()/2); n >= 0 {
				p.spoke = true
				return Status{in.Rank, int(tag), in.Elem.Count(n)}, nil
			}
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
		receive.cancel()
	}
	status, receiveFailure := e.finish(receive)
	return status, cmp.Or(failure, receiveFailure)
}

func (r *request) pattern() match.Key { return match.Key{Source: int32(r.rank), Tag: int32(r.tag)} }

func (c *Comm) startReceive(t *Transfer) *request {
	// The short path: nothing to match, from a peer that is known to be there.
	if c.clear() && uint(t.Rank) < uint(len(c.members)) && uint(t.Tag) <= math.MaxInt32 && t.Elem.Err == nil && c.unexpected.Empty() {
		if p := c.members[t.Rank].Peer; p.polled && p.connected && p.gone == nil {
			r := c.engine.newRequest(receiving, t.Op, c)
			r.peer, r.rank, r.tag, r.elem, r.buf, r.appends, r.posted = p, t.Rank, t.Tag, t.Elem, t.Buf, t.Appends, true
			r.entry.Key = r.pattern()
			c.posted.Push(&r.entry)
			return r
		}
	}
	r := c.newTransfer(receiving, t)
	if r.done {
		return r
	}
	r.entry.Key = r.pattern()
	if !c.unexpected.Empty() {
		if m := c.unexpected.Message(r.entry.Key); m != nil {
			r.claim(c.unlist(m.Owner))
			return r
		}
	}
	if err := c.unreachable(r); err != nil {
		r.complete(err)
	} else {
		r.posted = true
		c.posted.Push(&r.entry)
	}
	return r
}

// unpost takes a receive off the list of those that messages can match.
func (c *Comm) unpost(r *request) {
	r.posted = false
	c.posted.Remove(&r.entry)
}

func (r *request) cancel() bool {
	if !r.posted {
		return false
	}
	r.comm.unpost(r)
	r.complete(errReceiveCanceled)
	return true
}

// unlist takes the unmatched message m off the list of those that receives can match.
func (c *Comm) unlist(m *request) *request {
	c.unexpected.Remove(&m.entry)
	c.engine.countUnexpected(-envelopeCost - cap(m.buf))
	return m
}

// claim gives the receive r the unlisted message m, however much of it has come.
func (r *request) claim(m *request) {
	p := m.peer
	r.accept(p, &m.frame, m.length)
	if m.frame.Kind == rts {
		p.sendCTS(r, m.offered())
		m.dispose()
		return
	}
	simd.Copy(r.target, m.buf[:m.moved])
	if r.moved = m.moved; m.done {
		r.complete(m.err)
	} else {
		p.arriving = r
	}
	m.dispose()
}

// accept binds the receive r to a message of the given length, and decides how much of it to keep.
func (r *request) accept(p *Peer, f *link.Frame, length int) {
	r.peer, r.rank, r.tag, r.length = p, int(f.Source), int(f.Tag), length
	switch {
	case f.Type != r.elem.Code && !r.suits(f.Type):
	case r.appends && segment.Affordable(length) != nil:
		r.err = fault.New(fault.NoMemory, "message of %s is longer than the memory that is free", f.Type.Amount(length))
	case r.appends:
		n := len(r.buf)
		r.buf = slices.Grow(r.buf, length)[:n+length]
		r.target = r.buf[n:]
	case length > len(r.buf):
		r.target = r.buf
		r.err = fault.New(fault.Truncated, "message of %s is longer than the buffer of %d", r.elem.Code.Amount(length), len(r.buf)/r.elem.Size)
	default:
		r.target = r.buf[:length]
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

// fill takes the next bytes of r's message from a link, and drops those that do not fit.
func (r *request) fill(payload []byte, from link.Link) {
	if r.moved < len(r.target) {
		from.Copy(r.target[r.moved:], payload)
	}
	r.moved += len(payload)
}

// offered returns the terms of an unmatched offer.
func (r *request) offered() pullableHeader { return pullableHeader{r.header, r.pull.source} }

// sendCTS asks p for as much of an offered message as r keeps.
func (p *Peer) sendCTS(r *request, offered pullableHeader) {
	r.frame.Kind, r.length = cts, len(r.target)
	r.header = rendezvousHeader{sendID: offered.sendID, length: r.length}
	r.pull = pull{offered.source, r.length}
	r.divide(p, offered.ref)
	p.enqueue(r)
}
