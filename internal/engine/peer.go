package engine

import (
	"slices"
	"time"

	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
)

// A Peer is another process, or this one, whichever communicators it is in.
// A local peer is a rank of this segment, and a remote peer is any other process, on this host or not.
type Peer struct {
	engine   *Engine
	link     link.Link        // nil until first needed
	shared   *link.Shared     // the link, while it is of this kind and open for sending
	mailbox  *segment.Mailbox // unmapped, unless its memory is mapped
	segment  *segment.Segment // nil, unless its memory is mapped
	local    int              // its rank in its segment
	gone     error            // set once it has failed, and all that it sent has been delivered
	remote   *remotePeer      // nil for a local peer
	endpoint Endpoint

	connected bool // the link is there, or being made
	broken    bool // the link has failed, although the peer may live
	finalized bool // it is a remote peer that has left by MPI_Finalize
	full      bool // it has said so in a frame

	polled     bool // in Engine.polled
	spoke      bool // since the last sweep for quiet peers
	backlogged bool // in Engine.backlogged
	pullable   bool // in Engine.pullable

	// The transfers with it. state.go says which is where.
	outbox       queue               // frames, in the order that they were queued
	outStreams   queue               // sends, in the order of their CTS frames
	unflushed    queue               // requests that are done once the link has flushed
	sends        map[uint64]*request // that await a CTS or a FIN
	lastSendID   uint64
	arriving     *request            // takes the rest of the eager message that is coming in
	inStreams    queue               // receives, in the order of their CTS frames
	singleCopies map[uint64]*request // receives that await a FIN

	stalledSince time.Duration // when a waiter first saw its stream stand still; 0 while that moves
}

func (p *Peer) hasTransfers() bool {
	return !p.outbox.empty() || !p.outStreams.empty() || !p.unflushed.empty() || !p.inStreams.empty() ||
		p.arriving != nil || len(p.sends)+len(p.singleCopies) > 0
}

// A rank polls only the links of peers that have talked to it lately. Any other peer notifies its
// mailbox when it sends. So does one that leaves, or has news that must not wait, such as a revoke.

// handleNotification acts on a notification from the peers with this id.
func (e *Engine) handleNotification(id int) {
	if e.phase != running { // a goroutine that Stop has woken may still make a pass of progress
		return
	}
	if id < segment.MaxRanks {
		e.locals[id].handleNotify()
		return
	}
	for _, p := range e.remotes[id] {
		p.handleNotify()
	}
}

// handleNotify reads all that p has sent, and starts to poll it, or finds that it is gone.
func (p *Peer) handleNotify() {
	p.ensureLink()
	if p.gone != nil {
		p.abortTransfers()
		return
	}
	// Checked before the frames are read, so that none of its last ones is missed.
	departure := p.departure()
	if !p.polled {
		p.polled, p.engine.polled = true, append(p.engine.polled, p)
	}
	if departure == nil {
		p.receiveAll()
		p.link.Poll(true)
		return
	}
	for p.receive(nil) {
	}
	if p.departure() != nil { // or its last frame has closed the link in good order
		p.markFailed(departure)
	}
}

// stopPollingQuietPeers drops those that have sent nothing since the last time.
func (e *Engine) stopPollingQuietPeers() {
	many := len(e.polled) > e.limits.FewPeers
	e.polled = slices.DeleteFunc(e.polled, func(p *Peer) bool {
		// To poll a socket is a system call, which would slow every other peer.
		if p.gone == nil && (many || p.segment == nil) && !p.spoke {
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
