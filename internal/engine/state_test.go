package engine

import (
	"io"
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A clogged link takes frames, and never flushes them.
type clogged struct{ mute }

func (*clogged) Flushed() bool { return false }

// A brittle link fails at the first frame that is put.
type brittle struct{ mute }

func (*brittle) Put(*link.Frame, []byte) (int, bool, error) { return 0, false, io.ErrClosedPipe }

func (e *Engine) locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

func TestAnUnflushedSendFailsOnlyIfItsPeerSaysNoFarewell(t *testing.T) {
	for end, wanted := range map[error]error{link.ErrLeft: nil, io.ErrUnexpectedEOF: fault.PeerGone} {
		e := alone(t)
		d, p := e.pendingWith(func(uint64) link.Link { return new(clogged) })
		send := pair(d, p).Isend(&Transfer{Op: "Isend", Elem: elem.Byte, Rank: 1})
		e.locked(func() {
			check.Equal(t, send.r.state, flushing)
			p.markFailed(end)
		})
		check.Equal(t, send.r.state, done)
		check.Is(t, send.r.err, wanted)
	}
}

func TestASingleCopyThatOwesOnlyItsFINEndsWithItsLink(t *testing.T) {
	e := alone(t)
	p := e.me()
	e.locked(func() {
		r := e.newRequest(sending, "Isend", &e.self)
		r.peer, r.header.ref = p, 1
		for _, next := range []state{rtsQueued, awaitingCTS, finQueued, finReceived} {
			r.moveTo(next)
		}
		p.gone = errDropped
		p.abortTransfers()
		check.Equal(t, r.state, done)
	})
}

func TestALinkMayFailWhileItsMessageIsQueued(t *testing.T) {
	e := alone(t)
	d, p := e.pendingWith(func(uint64) link.Link { return new(brittle) })
	c := pair(d, p)
	e.locked(func() {
		e.limits.UnexpectedBudget, e.remotes = 1, map[int][]*Peer{0: {p}}
		check.OK(t, p.deliver(&link.Frame{Kind: eager, Source: 1, Length: 2, Context: c.context}, []byte{1}))
		check.Is(t, p.gone, io.ErrClosedPipe)
	})
}
