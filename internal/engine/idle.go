package engine

import (
	"errors"

	"github.com/shmpi/shmpi/internal/link"
)

// The link to a remote peer closes once neither end has a communicator or a transfer with the other. Each end says
// so when it finds its own side idle, and the link is closed for an end that has both said and heard it.
// The two may meet again, and then dial anew.
//
// An end that has said it cannot know whether the other has closed. So if it needs the link after all, it asks first:
//
//	IDLE, RESUME -> <- RESUMED   or else the IDLE that was already on its way
type idleness struct {
	uses                          int  // communicators
	listed                        bool // in Engine.unused
	saidIdle, heardIdle, resuming bool
}

var errIdle = errors.New("the link is idle")

func (p *Peer) use() {
	if p.remote.uses++; p.remote.saidIdle && p.gone == nil {
		p.sendQueued()
	}
}

func (p *Peer) unuse() {
	p.remote.uses--
	p.listIfUnused()
}

func (p *Peer) listIfUnused() {
	if rp := p.remote; rp.uses == 0 && p.connected && !rp.listed {
		rp.listed, p.engine.unused = true, append(p.engine.unused, p)
	}
}

func (e *Engine) closeIdleLinks() {
	if len(e.unused) > 0 && e.phase == running {
		unused := e.unused
		e.unused = nil
		for _, p := range unused {
			if p.remote.listed = false; !p.sayIdle() {
				p.listIfUnused()
			}
		}
	}
}

// sayIdle reports false if it has to be tried again.
func (p *Peer) sayIdle() bool {
	rp := p.remote
	if rp.uses > 0 || rp.saidIdle || !p.connected || p.gone != nil {
		return true
	}
	// A hello that came after the link had closed would pass for a new one.
	if rp.dialerRuns || p.hasTransfers() || !p.signal(idleLink) {
		return false
	}
	if rp.saidIdle, p.shared = true, nil; rp.heardIdle {
		p.closeIdle()
	}
	return true
}

// signal sends a frame past the outbox, if there is room.
func (p *Peer) signal(kind link.Kind) bool {
	_, ok := p.put(new(link.Frame), kind, nil)
	if ok {
		p.link.Notify()
	}
	return ok
}

// askToResume is flush for a link that this end has called idle.
func (p *Peer) askToResume() (done bool) {
	rp := p.remote
	if !rp.resuming && p.gone == nil && (rp.uses > 0 || p.hasTransfers()) {
		rp.resuming = p.signal(resume)
		return rp.resuming
	}
	return true
}

func (p *Peer) onIdleness(kind link.Kind) error {
	rp := p.remote
	switch {
	case rp == nil:
		return ErrGarbled
	case kind == idleLink && rp.saidIdle:
		p.closeIdle()
	case kind == idleLink:
		rp.heardIdle = true
		p.listIfUnused()
	case kind == resume && rp.heardIdle:
		rp.heardIdle = false
		p.sendControl(link.Frame{Kind: resumed}, 0)
	case kind == resumed && rp.resuming:
		rp.saidIdle, rp.resuming = false, false
		p.shared, _ = p.link.(*link.Shared)
		p.sendQueued()
		p.listIfUnused()
	default:
		return ErrGarbled
	}
	return nil
}

// closeIdle leaves p as it was before its link was first needed.
func (p *Peer) closeIdle() {
	if p.remote.shared == nil {
		p.remote.conn.Leave(false)
	}
	p.detach(errIdle)
	*p.remote = remotePeer{idleness: idleness{uses: p.remote.uses, listed: p.remote.listed}}
	p.connected, p.full = false, false
	if p.remote.uses > 0 || p.hasTransfers() {
		p.ensureLink()
		p.sendQueued()
		p.listIfUnused()
	}
}
