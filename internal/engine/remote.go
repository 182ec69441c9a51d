package engine

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// network is what a rank has once it deals with guests: processes of other segments.
type network struct {
	listener    *socket.Listener
	known       map[identity]weak.Pointer[Peer]
	remotes     map[int][]*Peer // those with a link, made or being made, by the number that they knock with
	unused      []*Peer         // guests whose link may be idle
	remotesEver int
	forgetAt    int
	dialing     int
	externals   int       // calls of Meanwhile
	dialed      sync.Cond // when dialing goes down, or spanning ends
	spanning    bool      // between Card and Span, when guests wait on dialed
}

// A remotePeer is the part of a Peer that a rank of this segment does not need.
type remotePeer struct {
	id         int // that it knocks with; 0 until it has a link
	dialing    bool
	dialerRuns bool          // perhaps still, after the peer's own call has come
	conn       *socket.Conn  // nil until connected; if it shares, it only tells when the peer is gone
	ring       segment.Block // to it, on this host
	tie        *tie          // nil unless it shares
	idleness

	hungUp       error
	saidFarewell bool
}

// listen lets guests connect: from other machines too, if ip is valid. It returns this rank's card.
func (e *Engine) listen(ip netip.Addr) (mine Endpoint, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.phase.err(); err != nil {
		return mine, err
	}
	if e.listener == nil {
		if e.listener, err = socket.Listen(e.admit); err != nil {
			return mine, fault.New(fault.Port, "cannot listen for other jobs: %v", err)
		}
		e.known, e.remotes, e.dialed.L = map[identity]weak.Pointer[Peer]{}, map[int][]*Peer{}, &e.mu
	}
	if ip.IsValid() {
		if err := e.listener.Widen(netip.AddrPortFrom(ip, 0)); err != nil {
			return mine, fault.New(fault.Port, "cannot listen for other hosts: %v", err)
		}
	}
	e.endpoint().address = e.listener.Address()
	return *e.endpoint(), nil
}

// IP is the address at which other hosts reach this rank. It is not valid while none can.
func (e *Engine) IP() netip.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listener == nil {
		return netip.Addr{}
	}
	return e.endpoint().address.TCP().Addr()
}

// prepareLink gives a guest what it needs before it connects.
func (p *Peer) prepareLink() (err error) {
	e := p.engine
	g := p.remote
	if g.id == 0 {
		p.link, p.connected, g.id = link.Unconnected{}, true, segment.MaxRanks+e.remotesEver%segment.RemoteIDs
		e.remotes[g.id] = append(e.remotes[g.id], p)
		e.remotesEver++
	}
	if g.ring.Mem == nil && p.onThisHost() {
		g.ring, err = e.pool.NewRing()
	}
	return err
}

// hangUp has the rank find out that p is gone.
func (p *Peer) hangUp(why error) {
	p.remote.hungUp = why
	p.engine.mailbox.Notify(p.remote.id)
}

// part takes back all that a guest held, and returns the error for calls that need it.
func (p *Peer) part(why error) error {
	g := p.remote
	if g.tie == nil {
		p.link.Close()
		g.hungUp = why
	}
	p.detach(why)
	g.saidFarewell, p.finalized = errors.Is(why, link.ErrLeft), errors.Is(why, link.ErrFinalized)
	if g.saidFarewell {
		return fault.New(fault.PeerGone, "the peer has left its job")
	}
	p.broken = !socket.IsHangUp(why)
	return fmt.Errorf("%w: %w", fault.New(fault.PeerGone, "the peer has died or is out of reach"), why)
}

// detach ends this rank's use of p's link and memory. The caller closes a stream.
func (p *Peer) detach(why error) {
	e := p.engine
	g := p.remote
	if g.tie != nil {
		g.tie.untie(why)
		_ = p.segment.Close() // nothing can be done about a mapping that stays
	} else if g.ring.Mem != nil {
		e.pool.FreeRing(g.ring)
	}
	p.link, p.shared, p.mailbox, p.segment = link.Unconnected{}, nil, absent, nil
	// A new list, because handleNotification may be going through the old one.
	if e.remotes[g.id] = slices.DeleteFunc(slices.Clone(e.remotes[g.id]), func(other *Peer) bool { return other == p }); len(e.remotes[g.id]) == 0 {
		delete(e.remotes, g.id)
	}
}

// hasDied reports whether p is a guest that has hung up with no last word.
func (p *Peer) hasDied() bool {
	return p.gone != nil && p.remote != nil && p.remote.tie != nil && !p.broken && !p.remote.saidFarewell
}

// sendBackpressure tells the guests that cannot see this rank's flag.
func (e *Engine) sendBackpressure() {
	for _, guests := range e.remotes {
		for _, p := range guests {
			p.tellFullness()
		}
	}
}

func (p *Peer) tellFullness() {
	if p.onThisHost() {
		return
	}
	f := link.Frame{Kind: backpressure}
	if p.engine.full {
		f.Tag = 1
	}
	p.sendControl(f)
}

// farewellPatience bounds the wait for a guest that this rank connects to only to say farewell.
const farewellPatience = 5 * time.Second

// connectToOtherJobs connects to the members of other jobs, who could not otherwise tell this rank's leaving from its death.
func (e *Engine) connectToOtherJobs() {
	for c := range e.contexts.all() {
		for _, m := range c.members {
			if c.severalJobs && c.usable && m.peer.endpoint.job != e.endpoint().job {
				if m.peer.remote.saidIdle {
					m.peer.handleNotify() // it may have closed that link
				}
				m.peer.ensureLink()
			}
		}
	}
	if e.dialing == 0 {
		return
	}
	late := false
	defer time.AfterFunc(farewellPatience, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		late = true
		e.dialed.Broadcast()
	}).Stop()
	for e.dialing > 0 && !late {
		e.dialed.Wait()
	}
}

// leaveRemotes says farewell on every link, and waits until other hosts have all that was sent.
func (e *Engine) leaveRemotes(why error) {
	if e.listener == nil {
		return
	}
	e.listener.Close()
	var leaving sync.WaitGroup
	for _, guests := range e.remotes {
		for _, p := range guests {
			p.abandon(why)
			if stream, ok := p.link.(*link.Stream); ok {
				leaving.Go(func() { stream.Leave(e.collectiveFinalize) })
			} else if p.remote.tie != nil {
				p.remote.tie.sayFarewell()
			}
		}
	}
	e.remotes = nil
	e.mu.Unlock()
	leaving.Wait()
	e.mu.Lock()
}
