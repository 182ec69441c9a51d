// Package engine is one rank: its communicators and requests, the protocols of messages, progress and waiting.
//
// # Where to start
//
//	send.go, receive.go  the calls; short.go has their short paths
//	protocol.go          the frames; eager.go, rendezvous.go, singlecopy.go and pull.go are the protocols
//	state.go             the states of a transfer, and the one way to abort it
//	progress.go          what advances pending work; waiter.go is how a call waits
//	collective.go        how package coll is driven
//	mutex.go             a lock between ranks
//	reach.go             what package rma needs of other ranks' memory
//	config.go, links.go  what comes from outside: the clock, sleep and links
//
// # The lock
//
// An [Engine], and all that it has made, is behind one lock. An exported method is called without it, and takes it.
// Any other is called with it held, and returns so, although a wait lets go of it in between. A method that is an
// exception says so, in the words "needs no lock" or "without the lock". TestTheLockRule checks every call against this.
package engine

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
)

type phase int

const (
	beforeInit phase = iota
	running
	finalized
)

// An Engine is one rank. A process has one, and a simulation several.
type Engine struct {
	mu    lock
	phase phase

	segment *segment.Segment
	local   int // this rank, in the segment
	mailbox *segment.Mailbox

	// The work that progress looks at.
	polled     []*Peer       // those that talk to this rank
	backlogged []*Peer       // those with frames that found no room
	pullable   []*Peer       // those whose streams could be pulled
	collecting []*Comm       // those with collectives under way
	freeing    []*Comm       // those that were freed with work pending
	locking    []*mutexQueue // the mutexes that goroutines wait for
	untilSweep int           // passes of progress
	shortcuts  int           // calls that may still finish without progress
	moves      uint64        // counts everything that got anywhere

	requestPool
	contexts        contexts
	buffers         buffers
	unexpectedBytes int
	full            bool // unexpectedBytes has passed the budget
	headerBuffer    [1]pullableHeader
	backstop        backstop
	waiting

	locals      []Peer // the ranks of the segment
	failures    int    // of peers, ever
	brokenLinks int    // of those, the ones whose link has failed
	remoteState

	holderID atomic.Uint64 // this rank's name in a Mutex while it runs, and otherwise 0; read without the lock

	pool      *link.Pool                    // of chunks, for links
	arena     *transport.Arena              // for collectives
	heap      *segment.Heap                 // for Alloc and SharedBlock
	allocated map[segment.Ref]segment.Block // by Alloc
	shared    []*SharedBlock                // that lie in heap

	// From the Config.
	system             System
	links              Links
	limits             Limits
	collectiveFinalize bool
	noCallSites        bool

	self Comm // of this rank alone
	null Comm // stands in for a nil one
}

// New returns an engine on which calls fail until Start.
func New() *Engine {
	e := new(Engine)
	e.self.engine, e.null.engine = e, e
	return e
}

// OrNull returns c, unless it is nil or was made by no engine. Calls on what it then returns fail, and say so. It needs no lock.
func (e *Engine) OrNull(c *Comm) *Comm {
	if c == nil || c.engine == nil {
		return &e.null
	}
	return c
}

// Self is the communicator of this rank alone. Calls on it fail until Start. It needs no lock.
func (e *Engine) Self() *Comm { return &e.self }

// Start makes e a rank of the segment's job, and returns the world communicator.
// The segment is never unmapped, because a program may hold memory from it to its end.
func (e *Engine) Start(config Config, s *segment.Segment, rank int) *Comm {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.phase, e.segment, e.local, e.mailbox = running, s, rank, s.Mailbox(rank)
	e.system, e.links, e.limits = config.System, config.Links, config.Limits
	e.collectiveFinalize, e.noCallSites = config.CollectiveFinalize, config.NoCallSites
	e.untilSweep = e.limits.PassesPerSweep
	e.heap = segment.NewHeap(s, rank)
	e.pool, e.arena = link.NewPool(s, rank), coll.NewArena(s, rank)
	e.cpu = newCPUSharing(s, rank, e.limits.SpinPolls)

	// Every rank makes the world first, so all give it the same context.
	world := &Comm{engine: e, permanent: true}
	e.contexts.add(world)
	e.locals = make([]Peer, s.Ranks())
	members := make([]member, s.Ranks())
	for i := range members {
		e.locals[i] = Peer{engine: e, segment: s, local: i, mailbox: s.Mailbox(i), endpoint: Endpoint{
			ID: ProcessID{s.ID(), int64(i)}, Job: s.ID(), Rank: int64(i), Place: s.Place(i),
		}}
		members[i].Member = Member{&e.locals[i], Address{world.context, transport.WorldTable}}
	}
	world.open(members, rank, 0)
	e.holderID.Store(holderID(e.me().endpoint.ID))
	e.self.permanent = true
	e.contexts.add(&e.self)
	e.self.open([]member{{Member: Member{e.me(), Address{Context: e.self.context}}}}, 0, 0)
	return world
}

// Stop leaves the job for good. Open requests end with fault.Canceled.
func (e *Engine) Stop() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.phase != running {
		return e.phase.err()
	}
	if e.connectToOtherJobs(); e.phase != running {
		return e.phase.err()
	}
	for _, c := range e.collecting {
		c.team.Leave()
	}
	e.retireFreed() // or the other members could never reuse their slot tables
	// Peers that wait for an answer which is only queued should get it.
	e.flushBacklog()
	e.phase = finalized
	e.holderID.Store(0)
	e.migration.visit.End(e.me().endpoint.Place.CPU)
	if e.collectiveFinalize {
		e.mailbox.MarkFinalized()
	}
	e.segment.MarkGone(e.local)
	for c := range e.contexts.all() {
		c.usable = false
	}
	e.abortAll(fault.New(fault.Canceled, "canceled by Finalize"), func(*request) bool { return true })
	e.polled, e.backlogged, e.pullable, e.collecting, e.locking = nil, nil, nil, nil, nil
	e.leaveRemotes()
	return nil
}

// err says why calls are refused in this phase, if they are.
func (p phase) err() error {
	switch p {
	case beforeInit:
		return fault.New(fault.Comm, "called before Init")
	case finalized:
		return fault.New(fault.Comm, "called after Finalize")
	default:
		return nil
	}
}
