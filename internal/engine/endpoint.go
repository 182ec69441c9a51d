package engine

import (
	"cmp"
	"maps"
	"weak"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/topo"
)

// An identity tells a process from all others, in any job.
type identity struct {
	segment uint64
	local   int64
}

// before orders processes alike everywhere.
func (id identity) before(other identity) bool {
	return cmp.Or(cmp.Compare(id.segment, other.segment), cmp.Compare(id.local, other.local)) < 0
}

// A Endpoint introduces a process to one that has no communicator with it yet. Who holds it can connect to that process.
type Endpoint struct {
	identity
	job     uint64
	rank    int64 // in its job
	place   segment.Place
	address socket.Address
}

// endpoint is this rank's own.
func (e *Engine) endpoint() *Endpoint { return &e.locals[e.local].endpoint }

// absent stands for the member of a peer whose memory is out of reach.
var absent = new(segment.Mailbox)

// peerOf returns the peer that a card introduces, or nil if the card makes no sense.
func (e *Engine) peerOf(c *Endpoint) *Peer {
	if c.segment == e.segment.ID() {
		if uint64(c.local) >= uint64(len(e.locals)) {
			return nil
		}
		return &e.locals[c.local]
	}
	if uint64(c.local) >= segment.MaxRanks {
		return nil
	}
	p := e.known[c.identity].Value()
	if p == nil {
		p = &Peer{engine: e, mailbox: absent, local: int(c.local), remote: new(remotePeer), endpoint: *c}
		if e.known[c.identity] = weak.Make(p); len(e.known) > e.forgetAt {
			e.forgetRemotes()
		}
	}
	if c.address.Port != 0 {
		p.endpoint.address = c.address
	}
	return p
}

// forgetRemotes keeps a server that meets clients without end from growing: it drops those that no group or link refers to.
func (e *Engine) forgetRemotes() {
	maps.DeleteFunc(e.known, func(_ identity, p weak.Pointer[Peer]) bool { return p.Value() == nil })
	e.forgetAt = 2 * len(e.known)
}

func (p *Peer) onThisHost() bool {
	return p.remote == nil || p.endpoint.address.Host == socket.ThisHost()
}

// A numbering gives small numbers to hosts and segments. This rank's own are 0.
type numbering struct {
	hosts    map[socket.Host]int32
	segments map[uint64]int32
}

func number[K comparable](numbers *map[K]int32, key K) int32 {
	if *numbers == nil {
		*numbers = map[K]int32{}
	}
	if (*numbers)[key] == 0 {
		(*numbers)[key] = int32(len(*numbers) + 1)
	}
	return (*numbers)[key]
}

func (n *numbering) location(p *Peer) topo.Location {
	place := &p.endpoint.place
	location := topo.Location{0, place.Package, place.NUMA, place.L3}
	if !p.onThisHost() {
		location[0] = number(&n.hosts, p.endpoint.address.Host)
	}
	return location
}

// Locations says where each rank runs.
func (c *Comm) Locations() []topo.Location {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	var numbers numbering
	locations := make([]topo.Location, len(c.local))
	for i, m := range c.local {
		locations[i] = numbers.location(m.peer)
	}
	return locations
}
