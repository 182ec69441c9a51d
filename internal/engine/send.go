package engine

import (
	"math"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Transfer is the arguments of a send, a receive or a probe.
type Transfer struct {
	Op        string
	Buf       []byte
	Elem      *elem.Type
	Rank, Tag int
	Matched   bool // a send is done only once a receive has matched it
	Appends   bool // a receive appends to Buf
	Reserves  bool // a probe keeps the message that it finds for itself
	Quiet     bool // observers hear of it from the caller
}

// Send sends a message, and returns once its buffer is free.
func (c *Comm) Send(t *Transfer) *fault.Failure {
	if observe.On() && !t.Quiet {
		return c.observedSend(t)
	}
	e := c.engine
	e.mu.Lock()
	if e.progressNowAndThenOrUnlock(); !c.sendAtOnce(t) {
		return c.sendAndUnlock(t)
	}
	e.mu.Unlock()
	return nil
}

// sendAndUnlock is apart so that the short path bears no defer.
func (c *Comm) sendAndUnlock(t *Transfer) *fault.Failure {
	defer c.engine.mu.Unlock()
	_, failure := c.engine.finish(c.startSend(t))
	return failure
}

// Isend starts a send.
func (c *Comm) Isend(t *Transfer) Request {
	if observe.On() && !t.Quiet {
		return c.observedIsend(t)
	}
	e := c.engine
	e.mu.Lock()
	e.progressNowAndThenOrUnlock()
	var r *request
	if c.sendAtOnce(t) {
		r = e.newRequest(sending, t.Op, c)
		r.done = true
	} else if r = c.startSend(t); !r.done {
		e.backstop.arm(r)
	}
	h := r.handle()
	e.mu.Unlock()
	return h
}

// newTransfer returns the request for t, which is already done if there is nothing to start.
func (c *Comm) newTransfer(role role, t *Transfer) *request {
	r := c.engine.newRequest(role, t.Op, c)
	r.rank, r.tag, r.elem, r.buf, r.appends = t.Rank, t.Tag, t.Elem, t.Buf, t.Appends
	if err := c.check(t, role != sending); err != nil {
		r.complete(err)
	} else if t.Rank == sentinel.ProcNull {
		r.tag = sentinel.AnyTag
		r.complete(nil)
	} else if t.Rank != sentinel.AnySource {
		r.peer = c.members[t.Rank].Peer
		r.peer.ensureLink()
	}
	return r
}

func (c *Comm) check(t *Transfer, wildcards bool) error {
	switch {
	case !c.ready():
		return c.unready()
	case uint(t.Rank) >= uint(len(c.members)) && t.Rank != sentinel.ProcNull && (!wildcards || t.Rank != sentinel.AnySource):
		if world := c.permanent && c != &c.engine.self; world && len(c.members) == 1 {
			return fault.New(fault.Rank, "no such rank: the job has only rank 0; shmrun -n starts more")
		}
		return fault.New(fault.Rank, "no such rank: they run from 0 to %d", len(c.members)-1)
	case uint(t.Tag) > math.MaxInt32 && (!wildcards || t.Tag != sentinel.AnyTag):
		return CheckTag(t.Tag)
	default:
		return t.Elem.Err
	}
}

// CheckTag refuses a tag that no message can have.
func CheckTag(tag int) error {
	if uint(tag) > math.MaxInt32 {
		return fault.New(fault.Tag, "no such tag: they run from 0 to %d", math.MaxInt32)
	}
	return nil
}

func (c *Comm) startSend(t *Transfer) *request {
	r := c.newTransfer(sending, t)
	if r.done {
		return r
	}
	r.length = len(t.Buf)
	r.frame = link.Frame{
		Kind: eager, Source: uint16(c.rank), Tag: int32(t.Tag), Type: t.Elem.Code,
		Length: uint32(min(r.length, math.MaxUint32)), Context: c.members[t.Rank].Context,
	}
	r.header = rendezvousHeader{length: r.length, ref: r.peer.locate(t.Buf)}
	if r.needsNoReceive = !t.Matched && r.length <= c.engine.limits.LongestEager; !r.needsNoReceive || r.header.ref != 0 {
		r.frame.Kind = rts
	}
	if r.peer.gone == nil && r.peer.mailbox.Gone() {
		r.peer.endUnsent(r, errLeft)
	} else {
		r.peer.enqueue(r)
	}
	return r
}

// enqueue sends r's frame, after those that are already waiting for room.
func (p *Peer) enqueue(r *request) {
	if p.gone != nil {
		p.endUnsent(r, p.gone)
		return
	}
	p.ensureLink()
	p.outbox.push(r)
	p.sendQueued()
}

// sendQueued sends what there is room for, and leaves the rest to progress.
func (p *Peer) sendQueued() {
	if !p.flush() && !p.backlogged {
		p.backlogged, p.engine.backlogged = true, append(p.engine.backlogged, p)
	}
}

// flush reports whether it has sent everything.
func (p *Peer) flush() bool {
	if p.remote != nil && p.remote.saidIdle {
		return p.askToResume()
	}
	if p.unflushed.first != nil && !p.endFlushed() {
		return false
	}
	for r := p.outbox.first; r != nil; r = p.outbox.first {
		if !p.emit(r) {
			return p.gone != nil
		}
		p.outbox.pop()
		p.emitted(r)
	}
	for r := p.outStreams.first; r != nil; r = p.outStreams.first {
		if !p.putRest(r, data) {
			return p.gone != nil
		}
		p.sent(p.outStreams.pop())
	}
	return p.unflushed.first == nil
}

// sent ends a request whose last frame is out, as soon as that no longer depends on this process.
func (p *Peer) sent(r *request) {
	if p.segment == nil && !p.link.Flushed() {
		p.unflushed.push(r)
	} else {
		r.complete(nil)
	}
}

func (p *Peer) endFlushed() bool {
	if !p.link.Flushed() {
		return false
	}
	for r := p.unflushed.pop(); r != nil; r = p.unflushed.pop() {
		r.complete(nil)
	}
	return true
}

// emit reports whether all of the outbox's first request has gone out.
func (p *Peer) emit(r *request) bool {
	if r.frame.Kind == eager && p.segment == nil && p.engine.mailbox.Notified() {
		return false // the news may be that p is full, and a long backlog would otherwise all go out first
	}
	if r.frame.Kind == eager && (p.full || p.mailbox.Full()) {
		r.frame.Kind = rts
	}
	switch r.frame.Kind {
	case rts:
		_, ok := p.put(&r.frame, p.offerTerms(r))
		return ok
	case cts, senderFIN, receiverFIN, cancelRequest, cancelAck, pullFIN:
		_, ok := p.put(&r.frame, p.engine.encode(r.header))
		return ok
	default:
		return p.putRest(r, eagerMore)
	}
}

// offerTerms is the payload of r's offer.
func (p *Peer) offerTerms(r *request) []byte {
	if r.header.sendID = p.lastSendID + 1; p.segment == nil || r.header.ref != 0 || r.length == 0 {
		return p.engine.encode(r.header)
	}
	r.leased = true
	return p.engine.encodePullable(pullableHeader{r.header, r.lease.Grant(r.buf)})
}

// emitted moves r on to what follows its frame.
func (p *Peer) emitted(r *request) {
	switch {
	case r.frame.Kind == rts:
		if p.sends == nil {
			p.sends = map[uint64]*request{}
		}
		p.sends[r.header.sendID], p.lastSendID = r, r.header.sendID
	case r.frame.Kind == senderFIN || r.frame.Kind == receiverFIN:
		r.countWord()
	case r.frame.Kind == cts && r.header.isSingleCopy():
		p.copyIn(r)
	case r.frame.Kind == cts && r.length > 0:
		p.awaitStream(r)
	default:
		p.sent(r)
	}
}

// putRest sends as much of r's payload as there is room for, and reports whether that was all.
// Frames after the first are of the given kind.
func (p *Peer) putRest(r *request, rest link.Kind) bool {
	for {
		n, ok := p.put(&r.frame, r.buf[r.moved:r.length])
		if !ok {
			return false
		}
		r.frame.Kind = rest
		if r.moved += n; r.moved == r.length {
			return true
		}
	}
}

func (p *Peer) put(f *link.Frame, payload []byte) (n int, ok bool) {
	n, ok, err := p.link.Put(f, payload)
	if err != nil {
		p.markFailed(err)
	}
	if ok {
		p.engine.moves++
	}
	return n, ok
}

// onCTS starts the stream of a send whose offer has been matched.
func (p *Peer) onCTS(t rendezvousHeader) error {
	r := p.sends[t.sendID]
	switch {
	case r == nil && t.sendID <= p.lastSendID:
		p.withdraw(t)
		return nil
	case r == nil || t.length > r.length || r.finsPending > 0 || t.isSingleCopy() && p.segment == nil:
		return ErrGarbled
	case t.isSingleCopy():
		p.copyOut(r, t)
		return nil
	}
	delete(p.sends, t.sendID)
	if r.length = t.length; r.length == 0 {
		r.complete(nil)
		return nil
	}
	r.frame.Kind = data
	p.outStreams.push(r)
	p.sendQueued()
	return nil
}

// sendControl sends a frame that no caller waits for.
func (p *Peer) sendControl(f link.Frame) { p.tellTerms(f, 0) }

// tellTerms is tell for a frame about the offer with this ticket.
func (p *Peer) tellTerms(f link.Frame, ticket uint64) {
	r := p.engine.newRequest(controlSend, "", nil)
	r.frame, r.header.sendID = f, ticket
	p.enqueue(r)
}
