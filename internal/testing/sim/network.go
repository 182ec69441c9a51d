package sim

import (
	"cmp"
	"io"
	"net/netip"
	"slices"
	"syscall"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// links is the engine.Links of one rank.
type links struct{ *rank }

func (l links) Local(pool *link.Pool, local int) link.Link {
	s := l.sim
	if s.realRings {
		return link.NewShared(pool, local)
	}
	peer := s.ranks[slices.IndexFunc(s.ranks, func(r *rank) bool { return r.memory == l.memory && r.local == local })]
	return &memoryLink{s, s.localPipe(peer, l.rank), s.localPipe(l.rank, peer)}
}

func (s *simulation) localPipe(from, to *rank) *pipe {
	if i := slices.IndexFunc(s.pipes, func(p *pipe) bool { return p.from == from && p.to == to }); i >= 0 {
		return s.pipes[i]
	}
	return s.newPipe(from, to, true)
}

func (l links) Listen(netip.Addr) (socket.Address, error) {
	l.listening = true
	return socket.Address{Host: socket.Host{Machine: l.memory.host}, Name: uint64(l.number)}, nil
}

func (l links) Close() { l.listening = false }

func (l links) Dial(p *engine.Peer, to engine.Endpoint, greeting engine.Hello) {
	l.spawn("dialer", func() {
		for p.Dialed(l.greet(l.sim.ranks[to.Address.Name], &greeting)) {
			l.sim.yield()
		}
	})
}

func (l links) greet(peer *rank, greeting *engine.Hello) (engine.Connection, *engine.Hello, error) {
	s := l.sim
	if s.logf("dials rank %d", peer.number); peer.dead || !peer.listening {
		return nil, nil, syscall.ECONNREFUSED
	}
	ours, theirs := &connection{rank: l.rank}, &connection{rank: peer}
	ours.other, theirs.other = theirs, ours
	peer.spawn("listener", func() { peer.engine.Accept(theirs, greeting) })
	s.block(func() bool { return theirs.answered || theirs.hasHungUp() })
	if !theirs.answered {
		return ours, nil, io.EOF
	}
	s.logf("has an answer from rank %d: link %v", peer.number, theirs.answer != nil)
	return ours, theirs.answer, nil
}

// A connection is one end of an engine.Connection.
type connection struct {
	rank  *rank
	other *connection
	out   *pipe // nil until either end makes a stream

	answered, closed bool
	answer           *engine.Hello
	lastWord         error
}

func (c *connection) hasHungUp() bool { return c.closed || c.rank.dead }

func (c *connection) Answer(h *engine.Hello) error {
	c.answered, c.answer = true, h
	return nil
}

func (c *connection) Close() {
	if c.closed = true; c.out != nil {
		c.out.breakOff()
	}
}

func (c *connection) Shares() bool { return c.rank.memory.host == c.other.rank.memory.host }

func (c *connection) Segment() (*segment.Segment, error) { return segment.Attach(c.other.rank.memory) }

func (c *connection) SayLastWord(why error) { _, c.lastWord = fault.Unpack(fault.Pack(nil, why)) }

func (c *connection) AwaitLastWord(heard func(why error)) {
	c.rank.spawn("watcher", func() {
		c.rank.sim.block(func() bool { return c.other.lastWord != nil || c.other.hasHungUp() })
		heard(cmp.Or(c.other.lastWord, io.EOF))
	})
}

func (c *connection) Stream(notify func()) (link.Link, error) {
	s := c.rank.sim
	if c.out == nil {
		c.out, c.other.out = s.newPipe(c.rank, c.other.rank, false), s.newPipe(c.other.rank, c.rank, false)
	}
	if c.other.hasHungUp() {
		c.other.out.breakOff()
	}
	c.out.notifyFrom, c.other.out.notifyTo = notify, notify
	return &memoryLink{s, c.other.out, c.out}, nil
}

func (c *connection) Leave(bool) (wait func()) {
	p := c.out
	if p == nil {
		c.lastWord = cmp.Or(c.lastWord, link.ErrLeft)
		return func() {}
	}
	p.end = link.ErrLeft
	return func() { c.rank.sim.block(func() bool { return p.flushed == len(p.frames) }) }
}
