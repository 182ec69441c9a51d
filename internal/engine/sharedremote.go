package engine

import (
	"errors"

	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
)

// A sharedRemote is the link to a process of another segment on this host. The two map each other's segments, and use rings.
//
// Their connection stays open beside the rings. Each end sends one last word on it, or dies, and from then
// on touches none of the other's memory. This rank's ring and chunks stay out of use until both ends have.
type sharedRemote struct {
	conn     Connection
	link     *link.Shared
	ring     segment.Block
	endsDone int
}

// share makes the link to p over a connection that Shares.
func (p *Peer) share(conn Connection, h *Hello) error {
	e := p.engine
	s, err := conn.Segment()
	if err != nil {
		return err
	}
	if s.ID() != p.endpoint.ID.Segment || p.local >= s.Ranks() {
		return errors.Join(ErrGarbled, s.Close())
	}
	shared, err := link.NewSharedRemote(e.pool, p.remote.ring, link.Remote{Segment: s, Rank: p.local, Ring: h.Ring, ID: int(h.ID)})
	if err != nil {
		return errors.Join(err, s.Close())
	}
	sr := &sharedRemote{conn: conn, link: shared, ring: p.remote.ring}
	p.link, p.shared, p.segment, p.mailbox, p.remote.shared = shared, shared, s, s.Mailbox(p.local), sr
	p.mailbox.Bell.Ring() // it may have gone to sleep for a Mutex that this rank has unlocked since
	conn.AwaitLastWord(func(why error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		p.onLastWord(sr, why)
	})
	return nil
}

func (p *Peer) onLastWord(sr *sharedRemote, why error) {
	if sr.endIsDone(p.engine.pool); p.remote.shared != sr {
		return // the two have a newer link
	}
	// The rank may make no call for long, and what is left to do here takes none.
	if p.hangUp(why); p.gone != nil || p.remote.saidIdle && p.engine.phase == running {
		p.handleNotify()
	}
}

// unshare tells the peer why this rank is done with the link.
func (p *Peer) unshare(why error) {
	sr := p.remote.shared
	sr.link.Detach()
	sr.conn.SayLastWord(why)
	sr.endIsDone(p.engine.pool)
	_ = p.segment.Close() // nothing can be done about a mapping that stays
}

func (sr *sharedRemote) endIsDone(pool *link.Pool) {
	if sr.endsDone++; sr.endsDone == 2 {
		sr.link.Close()
		pool.FreeRing(sr.ring)
		sr.conn.Close()
	}
}
