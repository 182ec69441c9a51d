package engine

import (
	"cmp"
	"slices"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Choice is one member's part in making communicators.
type Choice struct {
	Color, Key int
	Theme      uint64 // the members that have one must have the same
	Err        error  // fails every member

	size   int    // how many of this side have this color, if that is known
	digest uint64 // of who they are
}

// A splitInfo is a Choice as it travels. With it goes all that others need to reach the member in the new communicator.
type splitInfo struct {
	color, key    int
	theme, digest uint64
	size          int32
	failed        uint32
	context       uint64
	seat          transport.TableRef
}

// A pendingComm is a communicator that has its context and its seat here, but no members yet.
type pendingComm struct {
	engine  *Engine
	made    *Comm // nil if this rank is left out
	mine    splitInfo
	ballots []splitInfo
}

func (e *Engine) newDraft(choice Choice) *pendingComm {
	d := &pendingComm{engine: e, mine: splitInfo{color: choice.Color, key: choice.Key, theme: choice.Theme, digest: choice.digest, size: int32(choice.size)}}
	e.mu.Lock()
	defer e.mu.Unlock()
	if choice.Err != nil {
		d.mine.failed = 1
	} else if choice.Color != sentinel.Undefined && e.phase == running {
		e.retireFreed()
		d.made = &Comm{engine: e}
		e.contexts.add(d.made)
		d.mine.context, d.mine.seat = d.made.context, e.arena.TakeTable()
	}
	return d
}

// drop gives the draft up. After a failure that others may not share, they may use its seat, which is then lost.
func (d *pendingComm) drop(unshared *fault.Failure) {
	e := d.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if d.made == nil {
		return
	}
	d.made.freed = true
	d.made.discardMessages()
	d.made.refuseEarly()
	e.contexts.remove(d.made)
	if d.made = nil; unshared != nil {
		e.arena.AbandonTable(d.mine.seat, unshared.Err)
	} else {
		e.arena.ReturnTable(d.mine.seat)
	}
}

// finish opens the communicator. The second group of an intercommunicator starts at split.
func (d *pendingComm) finish(op string, all []member, split int) (*Comm, *fault.Failure) {
	e := d.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.phase.err(); err != nil {
		return nil, d.made.Failure(op, err)
	}
	me := &e.locals[e.local]
	d.made.open(all, slices.IndexFunc(all, func(m member) bool { return m.peer == me }), split)
	return d.made, nil
}

// exchangeSplitInfo collects every member's ballot, and fails on all of them or on none, unless the collective itself fails.
func (c *Comm) exchangeSplitInfo(op string, choice Choice) (*pendingComm, *fault.Failure) {
	d := c.engine.newDraft(choice)
	var failure *fault.Failure
	if d.ballots, failure = allgather(c, op, d.mine); failure != nil {
		d.drop(failure)
		return nil, failure
	}
	if first := slices.IndexFunc(d.ballots, func(b splitInfo) bool { return b.failed != 0 }); first >= 0 {
		failure = c.shareError(op, first, choice.Err)
	} else {
		failure = c.Failure(op, c.dispute(d.ballots))
	}
	if failure != nil {
		d.drop(nil)
		return nil, failure
	}
	return d, nil
}

// secondGroup is where the second group starts in c.all, or 0.
func (c *Comm) secondGroup() int {
	if c.index == c.rank {
		return len(c.local) % len(c.all)
	}
	return len(c.members)
}

// dispute returns what the ballots disagree on, if anything.
func (c *Comm) dispute(ballots []splitInfo) error {
	type party struct {
		second bool
		color  int
		digest uint64
	}
	var sizes map[party]int32
	partyOf := func(i int) party { return party{i >= c.secondGroup(), ballots[i].color, ballots[i].digest} }
	first := slices.IndexFunc(ballots, func(b splitInfo) bool { return b.theme != 0 })
	for i, b := range ballots {
		if b.theme != 0 && b.theme != ballots[first].theme {
			return fault.New(fault.Mismatch, "%s and %s passed different arguments", c.team.Who(first), c.team.Who(i))
		}
		if b.size > 0 {
			if sizes == nil {
				sizes = map[party]int32{}
			}
			sizes[partyOf(i)]++
		}
	}
	for i, b := range ballots {
		if b.size > 0 && sizes[partyOf(i)] != b.size {
			return fault.New(fault.Group, "%s passed a group of %d, but only %d of its members passed the same", c.team.Who(i), b.size, sizes[partyOf(i)])
		}
	}
	return nil
}

// elect appends those of c.all[from:to] that have this rank's color, by key and then by old rank.
func (d *pendingComm) elect(elected []member, c *Comm, from, to int) []member {
	var chosen []int
	for i := from; i < to; i++ {
		if d.ballots[i].color == d.mine.color {
			chosen = append(chosen, i)
		}
	}
	slices.SortStableFunc(chosen, func(i, j int) int { return cmp.Compare(d.ballots[i].key, d.ballots[j].key) })
	elected = slices.Grow(elected, len(chosen))
	for _, i := range chosen {
		elected = append(elected, member{peer: c.all[i].peer, context: d.ballots[i].context, table: d.ballots[i].seat})
	}
	return elected
}

// Split makes a communicator of each color. It returns nil to a rank that is left out.
func (c *Comm) Split(op string, choice Choice) (*Comm, *fault.Failure) {
	d, failure := c.exchangeSplitInfo(op, choice)
	if failure != nil || d.made == nil {
		return nil, failure
	}
	all := d.elect(nil, c, 0, c.secondGroup())
	split := len(all)
	if all = d.elect(all, c, c.secondGroup(), len(c.all)); c.IsInter() && (split == 0 || split == len(all)) {
		d.drop(nil)
		return nil, nil
	}
	return d.finish(op, all, split)
}

// Dup makes a communicator with the same members and topology.
func (c *Comm) Dup() (*Comm, *fault.Failure) { return c.lendTopology(c.Split("Dup", Choice{})) }

// Idup starts a Dup. Once the request has been waited for, finish takes its failure and returns the outcome.
func (c *Comm) Idup() (h Request, finish func(*fault.Failure) (*Comm, *fault.Failure)) {
	const op = "Idup"
	d := c.engine.newDraft(Choice{})
	d.ballots = make([]splitInfo, len(c.all))
	return c.Icollective(op, gathering(c, d.ballots, d.mine)), func(failure *fault.Failure) (*Comm, *fault.Failure) {
		if failure != nil {
			d.drop(failure)
			return nil, failure
		}
		return c.lendTopology(d.finish(op, d.elect(nil, c, 0, len(c.all)), c.secondGroup()))
	}
}

func (c *Comm) lendTopology(dup *Comm, failure *fault.Failure) (*Comm, *fault.Failure) {
	if dup != nil && c.topology != nil {
		dup.SetTopology(c.topology)
	}
	return dup, failure
}

// Create makes a communicator of each of the groups that the members pass.
func (c *Comm) Create(g *Group) (*Comm, *fault.Failure) {
	const op = "Create"
	if failure := c.Usable(op); failure != nil {
		return nil, failure
	}
	ranks, digest, err := g.within(c)
	choice := Choice{Color: sentinel.Undefined, Key: slices.Index(ranks, c.rank), Err: err}
	if choice.Key >= 0 {
		if choice.Color, choice.size, choice.digest = ranks[0], len(ranks), digest; c.IsInter() {
			choice.Color = 0
		}
	}
	return c.Split(op, choice)
}

// A Level is a kind of domain, numbered as comm.Level.
type Level int

// SplitType makes a communicator of the members in each domain of a level.
func (c *Comm) SplitType(level Level, key int) (*Comm, *fault.Failure) {
	const op = "SplitType"
	if failure := c.Usable(op); failure != nil {
		return nil, failure
	}
	place, choice := c.local[c.rank].peer.endpoint.place, Choice{Color: sentinel.Undefined, Key: key}
	domains := []int32{0, place.Package, place.NUMA, place.L3, place.Core}
	if level != sentinel.Undefined && (level < 1 || int(level) > len(domains)) {
		choice.Err = fault.New(fault.Arg, "no such level as %d", level)
	} else if level != sentinel.Undefined {
		if choice.Theme = uint64(level); domains[level-1] >= 0 {
			choice.Color = c.firstOnThisHost()<<31 | int(domains[level-1])
		}
	}
	return c.Split(op, choice)
}

func (c *Comm) firstOnThisHost() int {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	return slices.IndexFunc(c.all, func(m member) bool { return m.peer.onThisHost() })
}
