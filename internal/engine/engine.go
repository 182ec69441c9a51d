// Package engine is one rank's machinery: its communicators and requests, matching, progress and waiting.
//
// A process has one engine, behind one lock. Exported functions take the lock; the others expect it held.
// Work advances while some caller is inside. For a sender that is not, see pull.go and backstop.go.
package engine

import (
	"time"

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

type Engine struct {
	mu    lock
	phase phase

	system             System
	links              Links
	limits             Limits
	collectiveFinalize bool
	noCallSites        bool

	self Comm // of this rank alone
	null Comm // stands in for a nil one

	segment *segment.Segment
	local   int // this rank, in the segment
	mailbox *segment.Mailbox
	heap    *segment.Heap // for Alloc and windows
	pool    *link.Pool
	arena   *transport.Arena

	locals     []Peer  // the ranks of the segment
	polled     []*Peer // those that talk to this rank
	backlogged []*Peer // those with frames that found no room
	pullable   []*Peer // those with granted messages that could be pulled
	collecting []*Comm // those with collectives under way
	freeing    []*Comm // those that were freed with work pending
	failures   int     // peers
	broken     int     // of those, the ones whose link has failed
	untilSweep int     // passes of progress
	shortcuts  int     // calls that may still finish without progress
	emptyPolls uint    // of Test and Iprobe
	moves      uint64  // counts everything that got anywhere

	contexts        contexts
	requests        *request      // free
	made            []*request    // those in use, and the free ones that are not shelved
	shelvedAt       time.Duration // 0 while none is
	open            int           // those in use
	buffers         buffers
	unexpectedBytes int  // bytes of unmatched messages
	full            bool // held has passed the budget
	headerBuffer    [1]pullableHeader
	backstop        backstop

	allocated map[segment.Ref]segment.Block // by Alloc
	shared    []*SharedBlock                // that lie in this rank's heap

	remoteState
	waiting
}

// New returns an engine on which calls fail until Start.
func New() *Engine {
	e := new(Engine)
	e.self.engine, e.null.engine = e, e
	return e
}

// OrNull returns c, unless it is nil or was made by no engine. Calls on what it then returns fail, and say so.
func (e *Engine) OrNull(c *Comm) *Comm {
	if c == nil || c.engine == nil {
		return &e.null
	}
	return c
}

// Self is the communicator of this rank alone. Calls on it fail until Start.
func (e *Engine) Self() *Comm { return &e.self }

// Start makes this process a rank of the segment's job, and returns the world communicator.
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
	// Peers that wait for an answer which is only queued should get it.
	e.flushBacklog()
	e.phase = finalized
	e.migration.visit.End(e.me().endpoint.Place.CPU)
	if e.collectiveFinalize {
		e.mailbox.MarkFinalized()
	}
	e.segment.MarkGone(e.local)
	why := fault.New(fault.Canceled, "canceled by Finalize")
	for c := range e.contexts.all() {
		c.usable = false
		c.abandon(why)
	}
	for i := range e.locals {
		e.locals[i].abandon(why)
	}
	e.polled, e.backlogged, e.pullable, e.collecting = nil, nil, nil, nil
	for _, p := range e.linkedRemotes() {
		p.abandon(why)
	}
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
