package engine

import (
	"slices"
	"time"

	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
)

// A Peer is another process, or this one, whichever communicators it is in.
type Peer struct {
	engine   *Engine
	link     link.Link        // nil until first needed
	shared   *link.Shared     // the link, while it is of this kind and open for sending
	mailbox  *segment.Mailbox // absent, unless its memory is mapped
	segment  *segment.Segment // nil, unless its memory is mapped
	local    int
	gone     error       // set once all that it sent has been delivered
	full     bool        // it has said so in a frame
	remote   *remotePeer // nil for a rank of this segment
	endpoint Endpoint

	connected bool // the link is there, or being made
	broken    bool // the link has failed, although the peer may live
	finalized bool // it is a guest that has left by MPI_Finalize

	polled     bool // in engine.polled
	spoke      bool // since the last sweep for quiet peers
	backlogged bool // in engine.backlogged
	pullable   bool // in engine.streaming

	outbox     fifo                // envelopes and answers, in the order they were started
	sends      map[uint64]*request // sends that await a grant, by ticket
	lastSendID uint64
	outStreams fifo // granted sends, in the order of the grants
	unflushed  fifo // requests that are done once the link has flushed

	arriving     *request            // takes the rest of the eager message that is arriving
	inStreams    fifo                // receives that await its streams, in the same order
	singleCopies map[uint64]*request // receives that await placed, by ticket

	stalledSince time.Duration // when a waiter first saw its stream stand still; 0 while that moves
}

// handleNotification attends to those who knock with a number.
func (e *Engine) handleNotification(number int) {
	if number < segment.MaxRanks {
		e.locals[number].handleNotify()
		return
	}
	for _, p := range e.remotes[number] {
		p.handleNotify()
	}
}

// handleNotify is for a peer that has started to talk, or is gone.
func (p *Peer) handleNotify() {
	p.ensureLink()
	if p.gone != nil {
		if p.departure() != nil {
			p.abandon(p.gone)
		}
		return
	}
	// Checked before the frames are read, so that none of its last ones is missed.
	gone := p.departure()
	if !p.polled {
		p.polled, p.engine.polled = true, append(p.engine.polled, p)
	}
	if gone != nil {
		for p.receive(nil) {
		}
		if p.departure() != nil { // or its last frame has closed the link in good order
			p.markFailed(gone)
		}
		return
	}
	// A knock also marks news that must not wait, so all that the link can hold is read now.
	p.receiveAll()
	p.link.Poll(true)
}

// parkQuietPeers stops polling those that have sent nothing since the last time. They knock when they do.
func (e *Engine) parkQuietPeers() {
	crowd := len(e.polled) > e.limits.FewPeers
	e.polled = slices.DeleteFunc(e.polled, func(p *Peer) bool {
		// To poll a socket is a system call, which would slow every other peer.
		if p.gone == nil && (crowd || p.segment == nil) && !p.spoke {
			p.link.Poll(false)
			if f, _, err := p.link.Next(); f == nil && err == nil {
				p.polled = false
			} else {
				// A socket's link rings no bell for what Next has found, so nobody may sleep on it.
				p.link.Poll(true)
				e.moves++
				e.wakeDriver()
			}
		}
		p.spoke = false
		return p.gone != nil || !p.polled
	})
}
