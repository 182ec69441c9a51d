package comm

import (
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

func made(c *engine.Comm, failure *fault.Failure) (*Comm, error) { return (*Comm)(c), opError(failure) }

// Dup returns a communicator with the same ranks and topology, whose messages never mix with c's.
//
// Like the other calls that make communicators it is collective, and a bad argument on one
// rank fails it on all. A rank that is left out of the new communicator gets nil and no error.
func (c *Comm) Dup() (*Comm, error) {
	defer observe.Begin().End("Dup")
	return made(construct.Dup(c.inner()))
}

// Split makes a communicator of the ranks that pass each color, ordered by key and then by their rank in c.
// A color is not negative, or is [Undefined] to be left out. On an intercommunicator it pairs equal
// colors across the two groups, and leaves out a color that only one of them has.
func (c *Comm) Split(color, key int) (*Comm, error) {
	defer observe.Begin().End("Split")
	args := construct.SplitArgs{Color: color, Key: key}
	if color < 0 && color != Undefined {
		args.Err = fault.New(fault.Arg, "color %d is negative, and not Undefined", color)
	}
	return made(construct.Split(c.inner(), "Split", args))
}

// A Level is a kind of domain in a machine. [Undefined] leaves a rank out of [Comm.SplitType].
type Level int

// The levels.
const (
	Shared  Level = iota + 1 // a host, whose ranks can share memory
	Package                  // a processor socket
	NUMA                     // a memory node
	L3                       // a last-level cache
	Core                     // a core, with its hardware threads
)

// SplitType is [Comm.Split] by the domain that each rank runs in. All ranks pass one level, or [Undefined].
// A rank whose CPUs span several domains of that level is left out. No hint has a meaning yet.
func (c *Comm) SplitType(level Level, key int, hints *info.Info) (*Comm, error) {
	defer observe.Begin().End("SplitType")
	return made(construct.SplitType(c.inner(), construct.Level(level), key))
}

// Create makes a communicator of g, in g's order. All ranks of c call it. They may pass
// different groups if those are disjoint, but every member of a group passes that group.
func (c *Comm) Create(g *Group) (*Comm, error) {
	defer observe.Begin().End("Create")
	return made(construct.Create(c.inner(), g.inner()))
}

// CreateGroup is [Comm.Create] in which only the members of g take part; any other rank gets nil at once.
// The tag tells apart calls that run at the same time, and matches no message.
func (c *Comm) CreateGroup(g *Group, tag int) (*Comm, error) {
	defer observe.Begin().End("CreateGroup")
	return made(construct.CreateGroup(c.inner(), g.inner(), tag))
}
