package engine

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/match"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// A Member is one rank of a communicator.
type Member struct {
	Peer *Peer
	Address
}

// An Address is what others need to reach a member in one communicator. It has no pointers, so it travels as it is.
type Address struct {
	Context uint64 // its own name for the communicator
	Table   transport.TableRef
}

// A member adds what this rank has learnt since the communicator was made.
type member struct {
	Member
	freed         bool // it has said that it freed the communicator
	deathReported bool // by a wildcard receive
}

// A Comm is a communicator. It converts to comm.Comm, which would show any exported or embedded field.
type Comm struct {
	engine  *Engine
	usable  bool
	context uint64
	rank    int
	members []member // those that ranks refer to: on an intercommunicator, the remote group
	local   []member // the caller's own group
	all     []member // the team: the one group, or both in an order that all agree on
	index   int      // the caller, in all

	posted     match.Queue[*request] // receives that no message has matched
	unexpected match.Queue[*request] // messages that no receive has matched
	probes     queue                 // that wait
	shadow     *Comm                 // for the library's own messages

	team       *coll.Team        // nil while c is pending
	early      []receivedMessage // for the team, from before it was made
	calls      queue             // collectives; the first is the team's current call
	collecting bool              // in Engine.collecting
	unsent     int               // the team's messages that have not left this rank
	scratch    []byte

	topology    topo.Topology
	place       int // in contexts.alive
	permanent   bool
	revoked     error
	freed       bool
	severalJobs bool
	following   bool // this rank hears when any member leaves
	checkedAt   int  // Engine.failures when a wildcard receive last found nothing to report
}

// open readies c, which has its context. The second group of an intercommunicator starts at split, which is 0 otherwise.
func (c *Comm) open(all []member, index, split int) {
	c.all, c.index, c.usable = all, index, c.revoked == nil
	switch {
	case split == 0:
		c.local, c.members, c.rank = all, all, index
	case index < split:
		c.local, c.members, c.rank = all[:split], all[split:], index
	default:
		c.local, c.members, c.rank = all[split:], all[:split], index-split
	}
	team := make([]coll.Placement, len(all))
	var numbers numbering
	for i, m := range all {
		if team[i] = numbers.placement(&m.Member); m.Peer.remote != nil {
			m.Peer.use()
			c.severalJobs = c.severalJobs || !m.Peer.inThisJob()
		}
	}
	c.team = coll.NewTeam(c.engine.arena, (*wire)(c), team, index, split)
	if c.revoked != nil {
		c.team.Cancel(c.revoked)
	}
	c.deliverEarly()
}

// Topology is nil if c has none. It needs no lock.
func (c *Comm) Topology() topo.Topology {
	return c.topology
}

// SetTopology gives a communicator that was just made its topology.
func (c *Comm) SetTopology(t topo.Topology) {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	c.topology = t
	c.team.SetRoutes(t.Routes())
}

// ready reports whether calls on c may start, once it has seen to news that could say otherwise, such as a revoke.
func (c *Comm) ready() bool {
	e := c.engine
	if c.usable && e.mailbox.Notified() {
		e.mailbox.DrainNotifications(e.handleNotification)
	}
	return c.usable
}

// unready says why calls on c may not start.
func (c *Comm) unready() error {
	switch {
	case c.engine.phase != running:
		return c.engine.phase.err()
	case c.freed:
		return fault.New(fault.Comm, "the communicator has been freed")
	case c.revoked != nil:
		return c.revoked
	default:
		return fault.New(fault.Comm, "the communicator is nil, or was not made by this library")
	}
}

// Usable says why calls on c may not start, if so.
func (c *Comm) Usable(op string) *fault.Failure {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	if c.ready() {
		return nil
	}
	return c.Failure(op, c.unready())
}

// UsableIntra is Usable for a call that an intercommunicator does not have.
func (c *Comm) UsableIntra(op string) *fault.Failure {
	if failure := c.Usable(op); failure != nil || !c.IsInter() {
		return failure
	}
	return c.Failure(op, fault.New(fault.Comm, "an intercommunicator does not have this call"))
}

// Failure puts err, unless it is nil, down to a call on c that has no peer. It needs no lock.
func (c *Comm) Failure(op string, err error) *fault.Failure {
	if err == nil {
		return nil
	}
	return c.failure(op, sentinel.Undefined, err)
}

// failure puts err down to a call on c. It needs no lock.
func (c *Comm) failure(op string, peer int, err error) *fault.Failure {
	rank := sentinel.Undefined
	if c.members != nil {
		rank = c.rank
	}
	return &fault.Failure{Op: op, Rank: rank, Peer: peer, Err: err}
}
