package coll

import (
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// A Placement says where one member of a new team runs, and where its slots are.
type Placement struct {
	transport.Address
	Segment  int32 // is equal for members that share one
	Location topo.Location
	Core     int32
	Crowded  bool
}

// An algorithm does what it can without waiting, and reports whether it has finished.
// After a failure, which the transport records, it may report either.
type algorithm interface {
	step(t *transport.Transport, c *Call) (finished bool)
}

// A Team is one member's end of the collectives on one communicator.
type Team struct {
	sequencer transport.Sequencer
	layout    layout

	call      Call
	algorithm algorithm // nil until the call has its slot
	stepping  bool      // still true after a step only if an operator has panicked

	direct     direct
	algorithms *algorithms // made when first needed, since many communicators need only direct
}

// NewArena returns the memory for all teams of a rank.
func NewArena(s *segment.Segment, rank int) *transport.Arena {
	return transport.NewArena(s, rank, &Limits.Limits)
}

// NewTeam returns the team in which this rank is members[rank].
// The second group of an intercommunicator starts at split, which is 0 otherwise.
func NewTeam(arena *transport.Arena, wire transport.Wire, members []Placement, rank, split int) *Team {
	t, addresses := new(Team), make([]transport.Address, len(members))
	for i, m := range members {
		addresses[i] = m.Address
	}
	t.sequencer.Init(arena, wire, &t.layout, addresses, rank)
	t.layout = newLayout(members, rank, split, t.sequencer.UsesMessages())
	return t
}

// pollsPerTurn is about how many polls fit in the time that a CPU takes to pass from one rank to the next.
const pollsPerTurn = 128

// Start begins a prepared call, once the one before is done. Most short calls are
// done within the given number of polls, and Start then reports true.
func (t *Team) Start(c *Call, spins int) (done bool) {
	s, d := &t.sequencer, &t.direct
	t.algorithm = nil
	if s.Enter(c.header) && t.layout.suitsDirect(c) && !t.stepping {
		t.algorithm = d.start(&s.Transport, c, &t.layout)
		s.ReclaimAhead()
		if spins == 0 && t.isLastOnItsCPU(c) {
			spins = pollsPerTurn * (len(t.layout.mates) + 1)
		}
		if !s.Failed() && d.arrived(&s.Transport, spins) {
			t.stepping = true
			d.deliver(&s.Transport, c)
			if t.stepping = false; s.Failed() {
				return false
			}
			s.FinishDirect(d.to - d.from)
			c.release()
			return true
		}
	}
	t.call = *c
	return false
}

// isLastOnItsCPU reports whether all members that take turns on this CPU are waiting in the same call. A waiter
// usually yields at once there, but now the turn would go right round before this member saw its result.
func (t *Team) isLastOnItsCPU(c *Call) bool {
	return len(t.layout.mates) > 0 && c.Mode != Nonblocking && kinds[c.Kind].flow == amongAll && t.sequencer.HavePosted(t.layout.mates)
}

// Step advances the current call, and reports whether it is done. A careful step also finds out whether
// what it waits for can still come and, if the rank's bell is armed, asks to be woken for it.
func (t *Team) Step(careful bool) (done bool) {
	s := &t.sequencer
	if t.stepping {
		t.FailForPanic()
	}
	s.BeginStep(careful)
	if t.algorithm == nil && !s.Failed() && s.AwaitSlot() {
		t.algorithm = t.choose()
	}
	if t.algorithm == nil || s.Failed() {
		return s.Failed()
	}
	t.stepping = true
	finished := t.algorithm.step(&s.Transport, &t.call)
	if t.stepping = false; finished {
		t.algorithm = nothing{}
	}
	if done = s.EndStep(finished); done {
		t.call.release()
		t.call.Dst, t.call.Src = nil, nil
	}
	return done
}

// Current is the call that Start has left unfinished.
func (t *Team) Current() *Call { return &t.call }

// Deliver takes over a message that a member has given its transport.Wire.
func (t *Team) Deliver(from int, message []byte) error { return t.sequencer.Deliver(from, message) }

// UsesMessages reports whether the team depends on its transport.Wire.
func (t *Team) UsesMessages() bool { return t.sequencer.UsesMessages() }

// Moves counts the team's progress, so that a waiter can tell work from a standstill.
func (t *Team) Moves() uint64 { return t.sequencer.Moves() }

// Entered is the number of calls that this member has started.
func (t *Team) Entered() uint64 { return t.sequencer.Entered() }

// Who names a member in an error, which other members may repeat.
func (t *Team) Who(member int) string { return t.layout.Who(member) }

// SetRoutes gives the team its neighbours.
func (t *Team) SetRoutes(routes *topo.Routes) { t.layout.setRoutes(routes) }

// Err is the failure that has ended the team's collectives, and the member to blame or sentinel.Undefined.
func (t *Team) Err() (culprit int, err error) { return t.sequencer.Err() }

// Cancel fails the current call and all later ones, here and on the members that wait for this one.
func (t *Team) Cancel(err error) { t.sequencer.Fail(sentinel.Undefined, err) }

// FailForPanic is Cancel for a call that an operator's panic has cut short.
func (t *Team) FailForPanic() {
	t.sequencer.Fail(t.layout.rank, fault.New(fault.Mismatch, "an operator panicked on %s", t.Who(t.layout.rank)))
}

// Leave is Cancel for a rank that is leaving the job.
func (t *Team) Leave() {
	t.sequencer.Fail(t.layout.rank, fault.New(fault.PeerGone, "%s has left the job", t.Who(t.layout.rank)))
}

// Close gives up this rank's part in the team, which has no call under way.
func (t *Team) Close() { t.sequencer.Close() }
