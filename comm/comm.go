package comm

import (
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Values that stand in for a rank or a tag.
const (
	AnySource = sentinel.AnySource // a receive takes a message from any rank
	AnyTag    = sentinel.AnyTag    // a receive takes a message with any tag
	ProcNull  = sentinel.ProcNull  // no rank: a transfer with it succeeds at once, and moves nothing
	Root      = sentinel.Root      // the caller is the root of a collective on an intercommunicator
	Undefined = sentinel.Undefined // no value
)

// A Comm is a communicator: an ordered set of ranks, whose messages never mix with those of another.
type Comm engine.Comm

// inner is for the calls that report a nil communicator as an error.
func (c *Comm) inner() *engine.Comm { return process.Engine.OrNull((*engine.Comm)(c)) }

// Self is the communicator that holds this rank alone.
func Self() *Comm { return (*Comm)(process.Engine.Self()) }

// Rank is the caller's number in c, from 0 to Size-1.
func (c *Comm) Rank() int { return (*engine.Comm)(c).Rank() }

// Size is the number of ranks in c. For an intercommunicator, Rank and Size describe the caller's own group.
func (c *Comm) Size() int { return (*engine.Comm)(c).Size() }

// Share is this rank's part [lo, hi) of n items. The parts are in rank order, and their lengths differ by 1 at most.
// An n below 0 counts as 0.
func (c *Comm) Share(n int) (lo, hi int) {
	rank, size := c.Rank(), max(c.Size(), 1)
	each, extra := max(n, 0)/size, max(n, 0)%size
	return rank*each + min(rank, extra), (rank+1)*each + min(rank+1, extra)
}

// Free gives up c. It is local and never waits: requests under way still finish.
// The world and [Self] cannot be freed.
func (c *Comm) Free() error {
	defer observe.Begin().End("Free")
	return opError(c.inner().Free())
}

// Revoke makes every pending and later call on c, on every rank, return [ErrCanceled], after
// which c is good only for Free. One rank calls it, and it never waits.
// Only a matched message on memory from [Alloc] still finishes, because the peer may be copying it.
func (c *Comm) Revoke() {
	defer observe.Begin().End("Revoke")
	c.inner().Revoke()
}
