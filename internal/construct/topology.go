package construct

import (
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// A TopologyCall is one rank's part in a collective call that makes a communicator with a topology.
type TopologyCall struct {
	Op      string
	Parent  *engine.Comm
	Reorder bool
	Lenient bool // the ends of an edge may disagree: on its weight, or, until a neighbour collective, on whether it exists
}

// CheckParent comes first. It refuses what every rank of the parent refuses alike, so none is left waiting.
func (tc TopologyCall) CheckParent() *fault.Failure {
	failure := tc.Parent.Usable(tc.Op)
	if failure == nil && tc.Parent.IsInter() {
		return tc.Parent.Failure(tc.Op, fault.New(fault.Comm, "an intercommunicator cannot have a topology"))
	}
	return failure
}

// checkAll fails on every rank if one has an error, or passed other arguments.
func (tc TopologyCall) checkAll(digest uint64, err error) *fault.Failure {
	return CheckAll(tc.Parent, tc.Op, digest^topo.FlagDigest(tc.Reorder), err)
}

// assign returns the rank of the parent that becomes each node. Rank 0 alone calls reorder, since ranks may share cores.
func (tc TopologyCall) assign(nodes int, reorder func([]topo.Location) []int) (ranks []int, failure *fault.Failure) {
	if !tc.Reorder {
		return topo.Identity(nodes), nil
	}
	if tc.Parent.Rank() == 0 {
		ranks = reorder(tc.Parent.Locations())
	}
	parts, failure := AllgatherBytes(tc.Parent, tc.Op, elem.Bytes(ranks))
	if failure != nil {
		return nil, failure
	}
	return elem.Slice[int](parts[0]), nil
}

// A Shape is a topology that every rank knows whole.
type Shape interface {
	Size() int
	Digest() uint64
	Reorder([]topo.Location) []int
}

// Create returns a communicator with a rank for each node of s, and nil on spare ranks. If err is set, s is not used.
func (tc TopologyCall) Create(s Shape, err error) (*engine.Comm, *fault.Failure) {
	if err != nil {
		return nil, tc.checkAll(0, err)
	}
	if failure := tc.checkAll(s.Digest(), nil); failure != nil {
		return nil, failure
	}
	ranks, failure := tc.assign(s.Size(), s.Reorder)
	if failure != nil {
		return nil, failure
	}
	args := SplitArgs{Key: slices.Index(ranks, tc.Parent.Rank())}
	if args.Key < 0 {
		args.Color = sentinel.Undefined
	}
	return Split(tc.Parent, tc.Op, args)
}
