package engine

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/match"
)

// A member is one rank of a communicator.
type member struct {
	peer    *Peer
	context uint64 // its name for the communicator
	seat    coll.Seat
	freed   bool // it has told us that it freed the communicator
}

// A Comm is a communicator. It converts to comm.Comm, which would show any exported or embedded field.
type Comm struct {
	usable  bool
	context uint64
	rank    int
	members []member

	receives match.Queue[*request] // posted, and not yet matched
	messages match.Queue[*request] // arrived, and not yet matched
	probes   []*request

	team    *coll.Team
	calls   fifo // collectives; the first is the team's current call
	listed  bool // in engine.busy
	unsent  int  // the team's messages that are still queued
	scratch []byte
}

func (c *Comm) open(members []member, rank int) {
	c.members, c.rank, c.usable = members, rank, true
	seats := make([]coll.Member, len(members))
	for i, m := range members {
		seats[i] = coll.Member{Local: m.peer.local, Seat: m.seat}
	}
	c.team = coll.NewTeam(e.host, (*wire)(c), seats, rank)
}

// Rank is the caller's rank.
func (c *Comm) Rank() int { return c.rank }

// Size is the number of ranks.
func (c *Comm) Size() int { return len(c.members) }

// ready reports whether calls on c may start.
func (c *Comm) ready() bool { return c != nil && c.usable }

// unready says why calls on c may not start.
func (c *Comm) unready() error {
	if err := e.phase.err(); err != nil {
		return err
	}
	return fault.New(fault.Comm, "the communicator is nil, or was not made by this library")
}

// failure puts err down to a call on c, which may be nil.
func (c *Comm) failure(op string, peer int, err error) *fault.Failure {
	rank := fault.Undefined
	if c != nil && c.members != nil {
		rank = c.rank
	}
	return &fault.Failure{Op: op, Rank: rank, Peer: peer, Err: err}
}

// abandon ends the requests that wait in c itself, and not at a peer.
func (c *Comm) abandon(why error) {
	c.failReceives(func(*request) error { return why })
	for r := c.calls.pop(); r != nil; r = c.calls.pop() {
		r.end(why)
	}
}

// failReceives ends each unmatched receive and probe for which reason returns an error.
func (c *Comm) failReceives(reason func(*request) error) {
	for r := range c.receives.All() {
		if err := reason(r); err != nil {
			c.withdraw(r)
			r.end(err)
		}
	}
	c.endProbes(func(r *request) bool {
		r.err = reason(r)
		return r.err != nil
	})
}
