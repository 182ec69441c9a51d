package engine

import (
	"net/netip"
	"weak"

	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// The link to a remote peer is made when either end first needs it. The handshake runs
// outside the engine, in Links, so it waits for no call at the other end:
//
//	Links.Dial ---Hello--> Engine.Accept
//	Peer.Dialed <--Hello--
//
// If both ends dial at once, the one whose ProcessID comes first answers with nil, and its own call makes the link.

// Listen lets remote peers connect: from other machines too, if ip is valid. It returns this rank's endpoint.
func (e *Engine) Listen(ip netip.Addr) (Endpoint, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.phase.err(); err != nil {
		return Endpoint{}, err
	}
	address, err := e.links.Listen(ip)
	if err != nil {
		return Endpoint{}, err
	}
	if !e.listening {
		e.listening, e.known, e.remotes, e.dialed = true, map[ProcessID]weak.Pointer[Peer]{}, map[int][]*Peer{}, make(chan struct{}, 1)
	}
	e.me().endpoint.Address = address
	return e.me().endpoint, nil
}

// IP is the address at which other hosts reach this rank. It is not valid while none can.
func (e *Engine) IP() netip.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.listening {
		return netip.Addr{}
	}
	return e.me().endpoint.Address.TCP().Addr()
}

// ensureLink readies the link to p, and makes sure that this rank hears when p is gone.
func (p *Peer) ensureLink() {
	if !p.connected {
		p.connect()
	}
}

func (p *Peer) connect() {
	e := p.engine
	if p.remote == nil {
		p.link, p.connected = e.links.Local(e.pool, p.local), true
		p.shared, _ = p.link.(*link.Shared)
		if p.mailbox.Follow(e.local); p.mailbox.Gone() {
			e.mailbox.Notify(p.local)
		}
	} else if err := p.prepareLink(); err != nil {
		p.hangUp(err)
	} else {
		e.dialing++
		p.remote.dialing, p.remote.dialerRuns = true, true
		e.links.Dial(p, p.endpoint, *p.hello())
	}
}

// prepareLink gives a remote peer what this rank's Hello names.
func (p *Peer) prepareLink() (err error) {
	e, rp := p.engine, p.remote
	if rp.id == 0 {
		p.link, p.connected, rp.id = link.Unconnected{}, true, segment.MaxRanks+e.remotesEver%segment.RemoteIDs
		e.remotes[rp.id] = append(e.remotes[rp.id], p)
		e.remotesEver++
	}
	if rp.ring.Mem == nil && p.onThisHost() {
		rp.ring, err = e.pool.NewRing()
	}
	return err
}

func (p *Peer) hello() *Hello {
	return &Hello{From: p.engine.me().endpoint, Ring: p.remote.ring.Ref, ID: int64(p.remote.id)}
}

// Dialed takes the outcome of a try to connect, and takes over the connection, if there is one.
// It reports whether to try again, which is so if the answer is nil and the peer's own call has not come yet.
func (p *Peer) Dialed(conn Connection, answer *Hello, err error) (again bool) {
	e, rp := p.engine, p.remote
	e.mu.Lock()
	defer e.mu.Unlock()
	wanted := rp.conn == nil && p.gone == nil && e.phase == running
	if wanted && err == nil && answer != nil {
		err = p.install(conn, answer)
	}
	if conn != nil && conn != rp.conn {
		conn.Close()
	}
	if wanted && err != nil {
		if conn != nil && !socket.IsHangUp(err) {
			p.forsakeRing()
		}
		p.hangUp(err)
	} else if wanted && rp.conn == nil {
		return true
	}
	p.stopDialing()
	rp.dialerRuns = false
	e.closeIdleLinks()
	return false
}

// Accept takes over the connection from a process that has dialed.
func (e *Engine) Accept(conn Connection, greeting *Hello) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var p *Peer
	if e.phase == running {
		p = e.peerAt(&greeting.From)
	}
	if p != nil && p.remote != nil && p.remote.saidIdle {
		p.handleNotify() // it dials because it has closed the last link
	}
	// The answers fit in the socket's buffer, so they do not hold the lock for long.
	switch {
	case p == nil || p.remote == nil || p.gone != nil || p.remote.hungUp != nil:
	case p.remote.conn != nil || p.remote.dialing && e.me().endpoint.ID.Before(p.endpoint.ID):
		_ = conn.Answer(nil) // it dials again if this fails
	default:
		err := p.prepareLink()
		if err == nil {
			err = conn.Answer(p.hello())
		}
		if err == nil {
			err = p.install(conn, greeting)
		}
		if p.stopDialing(); err == nil {
			return
		}
		p.forsakeRing()
		p.hangUp(err)
	}
	conn.Close()
}

// forsakeRing is for a handshake that has failed at this end. The other may have made its link, so the ring is never used again.
func (p *Peer) forsakeRing() { p.remote.ring = segment.Block{} }

func (p *Peer) stopDialing() {
	if p.remote.dialing {
		p.remote.dialing = false
		p.engine.dialing--
		p.engine.signalDialed()
	}
}

// install makes the link, and keeps the connection unless it fails.
func (p *Peer) install(conn Connection, h *Hello) error {
	if h.From.ID != p.endpoint.ID || conn.Shares() != p.onThisHost() || uint64(h.ID-segment.MaxRanks) >= segment.RemoteIDs {
		return ErrGarbled
	}
	mailbox, id := p.engine.mailbox, p.remote.id
	if conn.Shares() {
		if err := p.share(conn, h); err != nil {
			return err
		}
	} else {
		stream, err := conn.Stream(func() { mailbox.Notify(id) })
		if err != nil {
			return err
		}
		p.link = stream
	}
	if p.remote.conn = conn; p.engine.full {
		p.sendBackpressure()
	}
	mailbox.Notify(id)
	return nil
}
