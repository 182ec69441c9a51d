package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"weak"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// remoteState is what a rank has once it deals with remote peers: processes of other segments.
type remoteState struct {
	listening bool
	known     map[ProcessID]weak.Pointer[Peer]
	forgetAt  int // the size of known at which to look for peers that have been collected

	remotes     map[int][]*Peer // those with a link, made or being made, by their id; ids repeat
	remotesEver int
	unused      []*Peer // those whose link may be idle

	dialing int
	dialed  chan struct{} // has a token once a dial has ended, or the wait for them is over
}

// A remotePeer is the part of a Peer that a rank of this segment does not need.
type remotePeer struct {
	id         int // with which it notifies this rank's mailbox; 0 until it has a link
	dialing    bool
	dialerRuns bool          // perhaps still, after the peer's own call has come
	conn       Connection    // nil until connected
	ring       segment.Block // to it, on this host
	shared     *sharedRemote // nil unless conn Shares
	idleness

	hungUp       error // why nothing more will come than its link holds
	saidFarewell bool  // it has left in good order
}

// linkedRemotes lists the peers in remotes, in an order that a simulation can repeat.
func (e *Engine) linkedRemotes() (peers []*Peer) {
	for _, id := range slices.Sorted(maps.Keys(e.remotes)) {
		peers = append(peers, e.remotes[id]...)
	}
	return peers
}

// hangUp has the next progress find that p is gone.
func (p *Peer) hangUp(why error) {
	p.remote.hungUp = why
	p.engine.mailbox.Notify(p.remote.id)
}

// closeRemote takes back all that a failed peer held, and returns the error for calls that need it.
func (p *Peer) closeRemote(why error) error {
	rp := p.remote
	if rp.shared == nil {
		p.link.Close()
		rp.hungUp = why
	}
	p.detach(why)
	rp.saidFarewell, p.finalized = errors.Is(why, link.ErrLeft), errors.Is(why, link.ErrFinalized)
	if rp.saidFarewell {
		return fault.New(fault.PeerGone, "the peer has left its job")
	}
	p.broken = !socket.IsHangUp(why)
	return fmt.Errorf("%w: %w", fault.New(fault.PeerGone, "the peer has died or is out of reach"), why)
}

// detach ends this rank's use of p's link and memory. The caller closes a stream.
func (p *Peer) detach(why error) {
	e, rp := p.engine, p.remote
	if rp.shared != nil {
		p.unshare(why)
	} else if rp.ring.Mem != nil {
		e.pool.FreeRing(rp.ring)
	}
	p.link, p.shared, p.mailbox, p.segment = link.Unconnected{}, nil, unmapped, nil
	// A new list, because handleNotification may be going through the old one.
	if rest := slices.DeleteFunc(slices.Clone(e.remotes[rp.id]), func(other *Peer) bool { return other == p }); len(rest) > 0 {
		e.remotes[rp.id] = rest
	} else {
		delete(e.remotes, rp.id)
	}
}

// hasDied reports whether p is a remote peer on this host that has hung up with no last word.
func (p *Peer) hasDied() bool {
	return p.gone != nil && p.remote != nil && p.remote.shared != nil && !p.broken && !p.remote.saidFarewell
}

// farewellPatience bounds the wait for a peer that this rank connects to only to say farewell.
const farewellPatience = 5 * time.Second

// connectToOtherJobs connects to the members of other jobs, who could not otherwise tell this rank's leaving from its death.
// It lets go of the lock while it waits.
func (e *Engine) connectToOtherJobs() {
	for c := range e.contexts.all() {
		for _, m := range c.members {
			if p := m.Peer; c.severalJobs && c.usable && !p.inThisJob() {
				if p.remote.saidIdle {
					p.handleNotify() // it may have closed that link
				}
				p.ensureLink()
			}
		}
	}
	if e.dialing == 0 {
		return
	}
	late := false
	e.system.AfterFunc(farewellPatience, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		late = true
		e.signalDialed()
	})
	for e.dialing > 0 && !late {
		e.mu.Unlock()
		e.system.Park(e.dialed)
		e.mu.Lock()
	}
}

func (e *Engine) signalDialed() {
	if len(e.dialed) == 0 {
		e.dialed <- struct{}{}
	}
}

// leaveRemotes says farewell on every link, and waits until other hosts have all that was sent. It lets go of the lock for that.
func (e *Engine) leaveRemotes() {
	if !e.listening {
		return
	}
	e.links.Close()
	var waits []func()
	for _, p := range e.linkedRemotes() {
		if conn := p.remote.conn; conn != nil {
			waits = append(waits, conn.Leave(e.collectiveFinalize))
		}
	}
	e.remotes = nil
	e.mu.Unlock()
	for _, wait := range waits {
		wait()
	}
	e.mu.Lock()
}
