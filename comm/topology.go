package comm

import (
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/topo"
)

// A creation is one rank's part in a collective call that makes a communicator with a topology.
type creation struct {
	op      string
	parent  *engine.Comm
	reorder bool
}

// checkParent refuses what every rank of the parent refuses alike, so none is left waiting.
func (cr creation) checkParent() *fault.Failure {
	if failure := cr.parent.Usable(cr.op); failure != nil {
		return failure
	}
	if cr.parent.IsInter() {
		return cr.parent.Failure(cr.op, fault.New(fault.Comm, "an intercommunicator cannot have a topology"))
	}
	return nil
}

// agree fails on every rank if one has an error, or passed other arguments.
func (cr creation) agree(digest uint64, err error) *fault.Failure {
	return cr.parent.CheckAll(cr.op, digest^topo.FlagDigest(cr.reorder), err)
}

// cast returns the rank of the parent that plays each node. Rank 0 alone calls plan, since ranks may share cores.
func (cr creation) cast(nodes int, plan func([]topo.Location) []int) ([]int, *fault.Failure) {
	if !cr.reorder {
		return topo.Identity(nodes), nil
	}
	var players []int
	if cr.parent.Rank() == 0 {
		players = plan(cr.parent.Locations())
	}
	parts, failure := cr.parent.AllgatherBytes(cr.op, elem.Bytes(players))
	if failure != nil {
		return nil, failure
	}
	return elem.Slice[int](parts[0]), nil
}

// A shape is a topology that every rank knows whole.
type shape interface {
	Size() int
	Digest() uint64
	Reorder([]topo.Location) []int
}

// create returns a communicator with a rank for each node of s, and nil on spare ranks. If err is set, s is not used.
func (cr creation) create(s shape, err error) (*engine.Comm, *fault.Failure) {
	if err != nil {
		return nil, cr.agree(0, err)
	}
	if failure := cr.agree(s.Digest(), nil); failure != nil {
		return nil, failure
	}
	players, failure := cr.cast(s.Size(), s.Reorder)
	if failure != nil {
		return nil, failure
	}
	choice := engine.Choice{Key: slices.Index(players, cr.parent.Rank())}
	if choice.Key < 0 {
		choice.Color = Undefined
	}
	return cr.parent.Split(cr.op, choice)
}

// topologyOf returns c's topology, which must be of the kind that is named.
func topologyOf[T topo.Topology](c *Comm, op, kind string) (T, error) {
	t, ok := c.inner().Topology().(T)
	failure := c.inner().Usable(op)
	if failure == nil && !ok {
		failure = c.inner().Failure(op, fault.New(fault.Topology, "the communicator is not a %s", kind))
	}
	return t, opError(failure)
}

// queryError is the error, if any, of a local call on c.
func (c *Comm) queryError(op string, err error) error { return opError(c.inner().Failure(op, err)) }
