package engine

import (
	"cmp"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// A tie is the socket beside the shared link to a guest. Each end sends one last word on it, or dies, and from
// then on touches none of the other's memory. The tie keeps this rank's lane and chunks until both have.
type tie struct {
	engine *Engine
	conn   *socket.Conn
	link   *link.Shared
	lane   segment.Block
	ends   int // that are done
}

// A last word is one of these, or else an error from fault.Pack.
const farewell, finalFarewell = "", "\x00"

func (t *tie) sayFarewell() {
	word := farewell
	if t.engine.collectiveFinalize {
		word = finalFarewell
	}
	_ = t.conn.Send([]byte(word), nil) // fails if the peer has gone first
	t.conn.Close()
}

// untie tells the peer why this rank is done with the link.
func (t *tie) untie(why error) {
	t.link.Detach()
	_ = t.conn.Send(fault.Pack(nil, why), nil) // fails if the peer has gone first
	t.endDone()
}

func (t *tie) endDone() {
	if t.ends++; t.ends == 2 {
		t.link.Close()
		t.engine.pool.FreeRing(t.lane)
		t.conn.Close()
	}
}

// awaitLastWord takes the lock itself.
func (t *tie) awaitLastWord(p *Peer) {
	e := t.engine
	word, file, err := t.conn.Receive()
	hangUp(nil, file)
	err = cmp.Or(err, readLastWord(word))
	e.mu.Lock()
	defer e.mu.Unlock()
	if t.endDone(); p.remote.tie != t {
		return
	}
	// The rank may make no call for long, and what is left to do here takes none.
	if p.hangUp(err); p.gone != nil || p.remote.saidIdle && e.phase == running {
		p.handleNotify()
	}
}

func readLastWord(word []byte) error {
	switch string(word) {
	case farewell:
		return link.ErrLeft
	case finalFarewell:
		return link.ErrFinalized
	default:
		_, err := fault.Unpack(word)
		return cmp.Or(err, errGarbled)
	}
}
