package engine

import (
	"cmp"
	"maps"
	"slices"
	"weak"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// A ProcessID tells a process from all others, in any job.
type ProcessID struct {
	Segment uint64
	Local   int64 // its rank in the segment
}

// Before orders processes alike everywhere.
func (id ProcessID) Before(other ProcessID) bool {
	return cmp.Or(cmp.Compare(id.Segment, other.Segment), cmp.Compare(id.Local, other.Local)) < 0
}

// An Endpoint introduces a process to one that has no communicator with it yet. Whoever holds
// it can connect to that process. It has no pointers, so it travels as it is.
type Endpoint struct {
	ID      ProcessID
	Job     uint64
	Rank    int64 // in its job
	Place   segment.Place
	Address socket.Address // zero until it listens
}

// me is this rank as its own peer.
func (e *Engine) me() *Peer { return &e.locals[e.local] }

// Endpoint is this rank's own. The engine has been started.
func (e *Engine) Endpoint() Endpoint {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.me().endpoint
}

// MostMembers is what a collective's header can name as its root.
const MostMembers = 1 << 15

// ErrNotDisjoint refuses a communicator that would have a process twice.
var ErrNotDisjoint = fault.New(fault.Group, "the two groups have a member in common")

// Peers returns the peers at the endpoints of a new communicator's members. For those of other segments, Listen comes first.
func (e *Engine) Peers(endpoints []Endpoint) ([]*Peer, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.peersAt(endpoints)
}

func (e *Engine) peersAt(endpoints []Endpoint) (peers []*Peer, err error) {
	if len(endpoints) > MostMembers {
		return nil, fault.New(fault.Group, "a communicator has at most %d ranks, not %d", MostMembers, len(endpoints))
	}
	seen := map[*Peer]bool{}
	for i := range endpoints {
		p := e.peerAt(&endpoints[i])
		if p == nil {
			return nil, ErrGarbled
		}
		if seen[p] {
			return nil, ErrNotDisjoint
		}
		seen[p], peers = true, append(peers, p)
	}
	return peers, nil
}

// unmapped stands for the mailbox of a peer whose memory is out of reach. It is never written.
var unmapped = new(segment.Mailbox)

// peerAt returns nil if the endpoint makes no sense.
func (e *Engine) peerAt(at *Endpoint) *Peer {
	if at.ID.Segment == e.segment.ID() {
		if uint64(at.ID.Local) >= uint64(len(e.locals)) {
			return nil
		}
		return &e.locals[at.ID.Local]
	}
	if uint64(at.ID.Local) >= segment.MaxRanks || !e.listening {
		return nil
	}
	p := e.known[at.ID].Value()
	if p == nil {
		p = &Peer{engine: e, mailbox: unmapped, local: int(at.ID.Local), remote: new(remotePeer), endpoint: *at}
		if e.known[at.ID] = weak.Make(p); len(e.known) > e.forgetAt {
			e.forgetRemotes()
		}
	}
	if at.Address.Port != 0 {
		p.endpoint.Address = at.Address
	}
	return p
}

// forgetRemotes keeps a server that meets clients without end from growing: it drops those that no group or link refers to.
func (e *Engine) forgetRemotes() {
	maps.DeleteFunc(e.known, func(_ ProcessID, p weak.Pointer[Peer]) bool { return p.Value() == nil })
	e.forgetAt = 2 * len(e.known)
}

// Span makes c, a world on which no call has been made, that of a job on several hosts. The endpoints are in rank order.
func (c *Comm) Span(endpoints []Endpoint) error {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	peers, err := e.peersAt(endpoints)
	if err != nil {
		return err
	}
	rank := slices.Index(peers, e.me())
	if rank < 0 {
		return ErrGarbled
	}
	all := make([]member, len(peers))
	for i, p := range peers {
		p.endpoint.Job, p.endpoint.Rank = endpoints[0].ID.Segment, int64(i)
		all[i].Member = Member{p, Address{c.context, transport.WorldTable}}
	}
	c.open(all, rank, 0)
	return nil
}

// IsRemote reports whether p is of another segment. It needs no lock.
func (p *Peer) IsRemote() bool { return p.remote != nil }

// OnThisHost reports whether p can share memory with this rank.
func (p *Peer) OnThisHost() bool {
	p.engine.mu.Lock()
	defer p.engine.mu.Unlock()
	return p.onThisHost()
}

func (p *Peer) onThisHost() bool {
	return p.remote == nil || p.endpoint.Address.Host == p.engine.me().endpoint.Address.Host
}

func (p *Peer) inThisJob() bool { return p.endpoint.Job == p.engine.me().endpoint.Job }
