package engine

import (
	"errors"

	"github.com/shmpi/shmpi/internal/fault"
)

// MPI_Finalize is collective, so to a C or Fortran rank a peer that has reached it is still there, and only says no more:
// a poll finds nothing yet, and a short send succeeds. A wait for it could never end, and fails as for any peer that has left.
//
// The engine marks such a peer as failed like any other. The difference lies in what callers are told.

func (p *Peer) isInFinalize() bool {
	return p.engine.collectiveFinalize && (p.finalized || p.mailbox.Finalized()) && !p.broken
}

// awaitsFinalized reports whether r has failed only for want of a peer that is in MPI_Finalize.
func (r *request) awaitsFinalized() bool {
	return r.err != nil && r.peer != nil && r.peer.isInFinalize() && errors.Is(r.err, fault.PeerGone)
}

// answered reports whether a poll may take r for done.
func (r *request) answered() bool { return r.state == done && !r.awaitsFinalized() }

// A State is how far a request has got, as its caller sees it.
type State int

// The states.
const (
	Done    State = iota // or no longer active
	Pending              // still to be waited for
	// Unanswered needs a rank that is in MPI_Finalize. A poll takes it for pending, and a wait fails at once.
	Unanswered
)

// State advances nothing.
func (h Request) State() State {
	if h.r == nil {
		return Done
	}
	h.r.engine.mu.Lock()
	defer h.r.engine.mu.Unlock()
	switch {
	case h.pending():
		return Pending
	case h.active() && h.r.awaitsFinalized():
		return Unanswered
	default:
		return Done
	}
}

// Pending reports whether the request still has to be waited for. It advances nothing.
func (h Request) Pending() bool { return h.State() == Pending }
