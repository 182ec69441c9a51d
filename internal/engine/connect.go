package engine

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// A link to a guest is made when either end first needs it, by goroutines, so that it does not wait for a call at the
// other end. The dialer sends a hello, and the other answers with its own, or with nothing if it has a link already or
// is dialing too and comes first. On one host each hello brings its sender's segment.
type hello struct {
	from   Endpoint
	lane   segment.Ref
	number int64 // that the reader knocks with
}

func (p *Peer) hello() []byte {
	return elem.Bytes([]hello{{*p.engine.endpoint(), p.remote.ring.Ref, int64(p.remote.id)}})
}

func readHello(message []byte) (h hello, err error) {
	hellos := elem.Slice[hello](message)
	if len(hellos) != 1 || uint64(hellos[0].number-segment.MaxRanks) >= segment.RemoteIDs {
		return h, errGarbled
	}
	return hellos[0], nil
}

func (p *Peer) dial() {
	if err := p.prepareLink(); err != nil {
		p.hangUp(err)
		return
	}
	p.engine.dialing++
	p.remote.dialing, p.remote.dialerRuns = true, true
	go func(d dialer) {
		for !d.try() {
			time.Sleep(time.Millisecond)
		}
	}(dialer{peer: p, card: p.endpoint, greeting: p.hello(), sameJob: p.endpoint.job == p.engine.endpoint().job})
}

// A dialer is what a goroutine needs to dial a guest without the lock.
type dialer struct {
	peer     *Peer
	card     Endpoint
	greeting []byte
	sameJob  bool
	hangUps  int
}

// A listener may hang up because it is closing, or is short of descriptors. Another try tells which.
const mostHangUps = 3

// try reports false if it is to be called again, as when the peer's own call is about to come.
func (d *dialer) try() (settled bool) {
	e := d.peer.engine
	var answer []byte
	var file *os.File
	conn, err := socket.Dial(context.Background(), &d.card.address)
	if err == nil {
		if err = conn.Send(d.greeting, e.segment.File()); err == nil {
			answer, file, err = conn.Receive()
		}
	}
	hungUp, closed := socket.IsHangUp(err), errors.Is(err, syscall.ECONNREFUSED)
	if hungUp && !closed && d.hangUps < mostHangUps {
		d.hangUps++
		hangUp(conn, file)
		return false
	}
	if closed && d.sameJob && e.collectiveFinalize && e.WasFinalized(int(d.card.rank)) {
		err = link.ErrFinalized
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	p := d.peer
	wanted := p.remote.conn == nil && p.gone == nil && e.phase == running
	if wanted && err == nil && len(answer) > 0 {
		var h hello
		if h, err = readHello(answer); err == nil {
			err, file = p.install(conn, &h, file), nil
		}
	}
	if p.remote.conn != conn {
		hangUp(conn, file)
	}
	if wanted && err != nil {
		if conn != nil && !hungUp {
			p.forsakeLane()
		}
		p.hangUp(err)
	} else if wanted && p.remote.conn == nil {
		return false
	}
	p.stopDialing()
	p.remote.dialerRuns = false
	e.closeIdleLinks()
	return true
}

// forsakeLane is for a handshake that has failed at this end. The other may have made its link, so the lane is never used again.
func (p *Peer) forsakeLane() { p.remote.ring = segment.Block{} }

func (p *Peer) stopDialing() {
	if p.remote.dialing {
		p.remote.dialing = false
		p.engine.dialing--
		p.engine.dialed.Broadcast()
	}
}

func hangUp(conn *socket.Conn, file *os.File) {
	if conn != nil {
		conn.Close()
	}
	if file != nil {
		_ = file.Close()
	}
}

// admit answers a guest that has dialed.
func (e *Engine) admit(conn *socket.Conn) {
	greeting, file, err := conn.Receive()
	h, garbled := readHello(greeting)
	e.mu.Lock()
	defer e.mu.Unlock()
	for e.spanning { // the guest's first frame would name a rank that the world does not have yet
		e.dialed.Wait()
	}
	var p *Peer
	if err == nil && garbled == nil && e.phase == running {
		p = e.peerOf(&h.from)
	}
	if p != nil && p.remote != nil && p.remote.saidIdle {
		p.handleNotify() // it dials because it has closed the last link
	}
	// The answers fit in the socket's buffer, so they do not hold the lock for long.
	switch {
	case p == nil || p.remote == nil || p.gone != nil || p.remote.hungUp != nil:
	case p.remote.conn != nil || p.remote.dialing && e.endpoint().before(p.endpoint.identity):
		_ = conn.Send(nil, nil) // it dials again if this fails
	default:
		if err = p.prepareLink(); err == nil {
			err = conn.Send(p.hello(), e.segment.File())
		}
		if err == nil {
			err, file = p.install(conn, &h, file), nil
		}
		if p.stopDialing(); err == nil {
			return
		}
		p.forsakeLane()
		p.hangUp(err)
	}
	hangUp(conn, file)
}

// install makes the link. It takes over the file, and the connection too unless it fails.
func (p *Peer) install(conn *socket.Conn, h *hello, file *os.File) error {
	if h.from.identity != p.endpoint.identity || conn.Shares() != p.onThisHost() || conn.Shares() != (file != nil) {
		hangUp(nil, file)
		return errGarbled
	}
	g, me, number := p.remote, p.engine.mailbox, p.remote.id
	if conn.Shares() {
		if err := p.mapGuest(h, file); err != nil {
			return err
		}
		g.tie = &tie{engine: p.engine, conn: conn, link: p.shared, lane: g.ring}
		go g.tie.awaitLastWord(p)
	} else {
		pipe, err := conn.Pipe()
		if err != nil {
			return err
		}
		if p.link = link.NewStream(pipe, func() { me.Notify(number) }); p.engine.full {
			p.tellFullness()
		}
	}
	g.conn = conn
	me.Notify(number)
	return nil
}

func (p *Peer) mapGuest(h *hello, file *os.File) error {
	s, err := segment.Open(file)
	if err != nil {
		return err
	}
	if s.ID() != p.endpoint.segment || p.local >= s.Ranks() {
		return errors.Join(errGarbled, s.Close())
	}
	shared, err := link.NewSharedRemote(p.engine.pool, p.remote.ring, link.Remote{Segment: s, Rank: p.local, Ring: h.lane, ID: int(h.number)})
	if err != nil {
		return errors.Join(err, s.Close())
	}
	p.link, p.shared, p.segment, p.mailbox = shared, shared, s, s.Mailbox(p.local)
	return nil
}
