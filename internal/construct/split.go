package construct

import (
	"slices"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Split makes a communicator of each color. It returns nil to a rank that is left out.
func Split(c *engine.Comm, op string, args SplitArgs) (*engine.Comm, *fault.Failure) {
	cr, failure := exchangeSplitInfo(c, op, args)
	if failure != nil || cr.pending == nil {
		return nil, failure
	}
	first, second := cr.sameColor(0, cr.members.Split), cr.sameColor(cr.members.Split, len(cr.infos))
	if c.IsInter() && (len(first) == 0 || len(second) == 0) {
		cr.drop()
		return nil, nil
	}
	return cr.open(append(first, second...), len(first))
}

// Dup makes a communicator with the same members and topology.
func Dup(c *engine.Comm) (*engine.Comm, *fault.Failure) {
	dup, failure := Split(c, "Dup", SplitArgs{})
	copyTopology(dup, c)
	return dup, failure
}

// Idup starts a Dup. Once the request has been waited for, finish takes its failure and returns the outcome.
func Idup(c *engine.Comm) (h engine.Request, finish func(*fault.Failure) (*engine.Comm, *fault.Failure)) {
	cr := begin(c, "Idup", SplitArgs{})
	cr.infos = make([]splitInfo, len(cr.members.Peers))
	h = c.Icollective(cr.op, allgatherCall(cr.infos, cr.members.Index, cr.mine))
	return h, func(failure *fault.Failure) (*engine.Comm, *fault.Failure) {
		if failure != nil {
			return nil, cr.abandon(failure)
		}
		dup, failure := cr.open(cr.sameColor(0, len(cr.infos)), cr.members.Split)
		copyTopology(dup, c)
		return dup, failure
	}
}

func copyTopology(to, from *engine.Comm) {
	if to != nil && from.Topology() != nil {
		to.SetTopology(from.Topology())
	}
}

// Create makes a communicator of each of the groups that the members pass.
func Create(c *engine.Comm, g *Group) (*engine.Comm, *fault.Failure) {
	const op = "Create"
	if failure := c.Usable(op); failure != nil {
		return nil, failure
	}
	ranks, digest, err := g.within(c)
	args := SplitArgs{Color: sentinel.Undefined, Key: slices.Index(ranks, c.Rank()), Err: err}
	if args.Key >= 0 {
		if args.Color, args.groupSize, args.groupDigest = ranks[0], len(ranks), digest; c.IsInter() {
			args.Color = 0
		}
	}
	return Split(c, op, args)
}

// A Level is a kind of domain, numbered as comm.Level.
type Level int

// SplitType makes a communicator of the members in each domain of a level.
func SplitType(c *engine.Comm, level Level, key int) (*engine.Comm, *fault.Failure) {
	const op = "SplitType"
	if failure := c.Usable(op); failure != nil {
		return nil, failure
	}
	place, args := c.Engine().Endpoint().Place, SplitArgs{Color: sentinel.Undefined, Key: key}
	domains := []int32{0, place.Package, place.NUMA, place.L3, place.Core}
	if level != sentinel.Undefined && (level < 1 || int(level) > len(domains)) {
		args.Err = fault.New(fault.Arg, "no such level as %d", level)
	} else if level != sentinel.Undefined {
		if args.Digest = uint64(level); domains[level-1] >= 0 {
			host := slices.IndexFunc(c.Membership().Peers, (*engine.Peer).OnThisHost)
			args.Color = host<<31 | int(domains[level-1])
		}
	}
	return Split(c, op, args)
}
