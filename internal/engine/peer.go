package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
)

// A Peer is another process, or this one, whichever communicators it is in.
type Peer struct {
	link    link.Link        // nil until first needed
	shared  *link.Shared     // the link, while it is of this kind and the peer is not gone
	member  *segment.Member  // absent, unless its memory is mapped
	segment *segment.Segment // nil, unless its memory is mapped
	local   int
	gone    error  // set once all that it sent has been delivered
	full    bool   // it has said so in a frame
	guest   *guest // nil for a rank of this segment
	card    card

	polled     bool // in engine.polled
	spoke      bool // since the last sweep for quiet peers
	backlogged bool // in engine.backlogged
	streaming  bool // in engine.streaming

	outbox  fifo                // envelopes and answers, in the order they were started
	offers  map[uint64]*request // sends that await a grant, by ticket
	tickets uint64
	streams fifo // granted sends, in the order of the grants

	filling *request            // takes the rest of the eager message that is arriving
	granted fifo                // receives that await its streams, in the same order
	direct  map[uint64]*request // receives that await placed, by ticket

	stalledSince time.Duration // when a waiter first saw its stream stand still; 0 while that moves
}

var errLeft = fault.New(fault.PeerGone, "the peer has left the job or died")

// need readies the link to p, and makes sure that this rank hears when p is gone.
func (p *Peer) need() {
	if p.link == nil {
		p.connect()
	}
}

func (p *Peer) connect() {
	if p.guest != nil {
		p.dial()
		return
	}
	p.shared = link.NewShared(e.pool, p.local)
	p.link = p.shared
	if p.member.Follow(e.local); p.member.Gone() {
		e.me.Knock(p.local)
	}
}

// answerKnock attends to those who knock with a number.
func answerKnock(number int) {
	if number < segment.MaxRanks {
		e.neighbours[number].attend()
		return
	}
	for _, p := range e.guests[number] {
		p.attend()
	}
}

// attend is for a peer that has started to talk, or is gone.
func (p *Peer) attend() {
	p.need()
	if p.gone != nil {
		return
	}
	// Checked before the frames are read, so that none of its last ones is missed.
	gone := p.departure()
	if !p.polled {
		p.polled, e.polled = true, append(e.polled, p)
	}
	if gone != nil {
		for p.receive(nil) {
		}
		p.lose(gone)
		return
	}
	// A knock also marks news that must not wait, so all that the link can hold is read now.
	for turn := 0; turn <= link.MostFrames/framesPerTurn && p.receive(nil); turn++ {
	}
	p.link.Poll(true)
}

// departure is not nil if nothing will come from p but what its link holds.
func (p *Peer) departure() error {
	if p.guest != nil {
		return p.guest.hungUp
	}
	if p.member.Gone() {
		return errLeft
	}
	return nil
}

// lose ends everything that needs p, from which nothing more will come.
func (p *Peer) lose(why error) {
	if p.gone != nil {
		return
	}
	if p.guest != nil {
		why = p.part(why)
	}
	p.gone, p.shared = why, nil
	e.moves++
	e.lost++
	p.abandon(why)
	for c := range e.contexts.all() {
		c.failReceives(c.hopeless)
	}
}

// abandon ends every transfer with p.
func (p *Peer) abandon(why error) {
	for _, queue := range []*fifo{&p.outbox, &p.streams, &p.granted} {
		for r := queue.pop(); r != nil; r = queue.pop() {
			r.endUnsent(why)
		}
	}
	for _, waiting := range []map[uint64]*request{p.offers, p.direct} {
		for _, r := range waiting {
			r.end(why) // perhaps for the second time, which does a caller's request no harm
		}
		clear(waiting)
	}
	if r := p.filling; r != nil {
		p.filling = nil
		r.end(why)
	}
}

// blame tells the launcher that a failure of this rank may be only the echo of p's.
func (p *Peer) blame(err error) {
	if errors.Is(err, fault.PeerGone) && p.card.job == e.card().job {
		e.me.Miss(p.jobRank())
	}
}

// fewPeers can be polled for less than a knock costs.
const fewPeers = 3

// parkQuietPeers stops polling those that have sent nothing since the last time. They knock when they do.
func (e *engine) parkQuietPeers() {
	crowd := len(e.polled) > fewPeers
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
				e.nudgeSleeper()
			}
		}
		p.spoke = false
		return p.gone != nil || !p.polled
	})
}
