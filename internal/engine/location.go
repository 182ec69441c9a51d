package engine

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/topo"
)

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
	place := &p.endpoint.Place
	location := topo.Location{0, place.Package, place.NUMA, place.L3}
	if !p.onThisHost() {
		location[0] = number(&n.hosts, p.endpoint.Address.Host)
	}
	return location
}

// placement describes a member to the communicator's team.
func (n *numbering) placement(m *Member) coll.Placement {
	p := m.Peer
	placed := coll.Placement{
		Address:  transport.Address{Local: p.local, Table: m.Table},
		Location: n.location(p), Core: p.endpoint.Place.Core, Crowded: p.endpoint.Place.Crowded,
	}
	if p.remote != nil {
		placed.Local, placed.Segment = -1, number(&n.segments, p.endpoint.ID.Segment)
	}
	return placed
}

// Locations says where each rank of the caller's group runs.
func (c *Comm) Locations() []topo.Location {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	var numbers numbering
	locations := make([]topo.Location, len(c.local))
	for i, m := range c.local {
		locations[i] = numbers.location(m.Peer)
	}
	return locations
}
