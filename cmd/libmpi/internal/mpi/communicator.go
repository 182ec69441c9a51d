package mpi

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/process"
)

type communicator struct {
	object
	*comm.Comm          // nil until an MPI_Comm_idup has finished
	session    *session // nil in the world model
	buffer     sendBuffer
	holders    atomic.Int64 // its persistent requests, less 1 once it is freed
	unweighted bool         // its distributed graph is
}

var (
	world = &communicator{object: object{handle: MPI_COMM_WORLD, family: commFamily, name: "MPI_COMM_WORLD", hints: info.New()}}
	self  = &communicator{object: object{handle: MPI_COMM_SELF, family: commFamily, name: "MPI_COMM_SELF", hints: info.New()}}
)

func (c *communicator) engine() *engine.Comm { return process.Engine.OrNull((*engine.Comm)(c.Comm)) }

func (c *communicator) group() group { return group{c.Group(), c.session} }

// child returns a new communicator that has c's error handler and session.
func (c *communicator) child(inner *comm.Comm) *communicator {
	child := &communicator{object: object{family: commFamily, handler: c.errhandler(), hints: info.New()}, Comm: inner, session: c.session}
	if child.handle = communicators.add(child); inner != nil {
		child.show()
	}
	return child
}

// made takes the outcome of a call that makes a communicator from c.
func (c *communicator) made(inner *comm.Comm, err error) handle {
	if must(err); inner == nil {
		return MPI_COMM_NULL
	}
	return c.child(inner).handle
}

func (c *communicator) inter() *communicator {
	if !c.IsInter() {
		must(construct.ErrNotInter)
	}
	return c
}

func CommRank(c *communicator) int           { return c.Rank() }
func CommSize(c *communicator) int           { return c.Size() }
func CommGroup(c *communicator) handle       { return c.group().derive(c.Group()) }
func CommTestInter(c *communicator) bool     { return c.IsInter() }
func CommRemoteSize(c *communicator) int     { return c.inter().RemoteSize() }
func CommRemoteGroup(c *communicator) handle { return c.group().derive(c.inter().RemoteGroup()) }

func CommCompare(a, b *communicator) int {
	switch {
	case a == b:
		return MPI_IDENT
	case a.IsInter() != b.IsInter():
		return MPI_UNEQUAL
	}
	// The results are numbered from the most alike to the least.
	return max(MPI_CONGRUENT, compareGroups(a.Group(), b.Group()),
		compareGroups((*comm.Group)(construct.RemoteGroupOf(a.engine())), (*comm.Group)(construct.RemoteGroupOf(b.engine()))))
}

func CommDup(c *communicator) handle { return CommDupWithInfo(c, nil) }

func CommDupWithInfo(c *communicator, hints *info.Info) handle {
	inner, kept := got(c.Dup()), false
	defer func() {
		if !kept {
			_ = inner.Free() // the callback's failure says more
		}
	}()
	dup := c.duplicate(inner, hints)
	kept = true
	return dup.handle
}

func (c *communicator) duplicate(inner *comm.Comm, hints *info.Info) *communicator {
	attributes := c.copyAttributes()
	dup := c.child(inner)
	dup.attributes, dup.unweighted = attributes, c.unweighted
	SetInfo(dup, hints)
	return dup
}

func CommIdup(c *communicator) (dup, pending handle) { return CommIdupWithInfo(c, nil) }

func CommIdupWithInfo(c *communicator, hints *info.Info) (dup, pending handle) {
	child := c.duplicate(nil, hints)
	started, finish := construct.Idup(c.engine())
	return child.handle, (&request{comm: c, main: started, collective: true, finish: func(failure *fault.Failure) *fault.Failure {
		inner, failure := finish(failure)
		if child.Comm = (*comm.Comm)(inner); inner != nil && communicators.find(child.handle) == child {
			child.show()
		}
		return failure
	}}).issue()
}

func CommSplit(c *communicator, color, key int) handle { return c.made(c.Split(color, key)) }
func CommCreate(c *communicator, g group) handle       { return c.made(c.Create(g.Group)) }
func IntercommMerge(c *communicator, high bool) handle { return c.made(c.Merge(high)) }

func CommCreateGroup(c *communicator, g group, tag int) handle {
	return c.made(c.CreateGroup(g.Group, tag))
}

func IntercommCreate(c *communicator, leader int, bridge handle, remoteLeader, tag int) handle {
	var inner *comm.Comm // only the leader's counts, and there nil fails every rank
	if b := communicators.find(bridge); b != nil {
		inner = b.Comm
	}
	return c.made(c.CreateInter(leader, inner, remoteLeader, tag))
}

func CommFree(variable array) { dismiss(variable, func(c *communicator) error { return c.free() }) }

// dismiss takes a communicator's handle and attributes, and leaves the rest to end.
func dismiss(variable array, end func(*communicator) error) {
	c := communicators.owned(variable.handle())
	c.deleteAttributes()
	c.buffer.detach()
	must(end(c))
	c.hide()
	communicators.release(variable, MPI_COMM_NULL)
}
