package launch

import (
	"net/netip"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/segment"
)

// localRanks is the site on this host. Its slices and its segment go by a rank's place in plan.Ranks.
type localRanks struct {
	reporter
	rankHandler
	plan    *plan
	layout  *Layout
	segment *segment.Segment
	server  *join.Server

	streams     []*stream
	interrupted bool // by SIGINT or SIGTERM
	hadSIGTERM  bool

	mu        sync.Mutex
	processes []rankProcess
	awaited   int  // the running and connected flags that are set, and 1 until start returns
	ending    bool // terminate or kill has been called
	over      bool // done has been reported
	samples   int
}

type rankProcess struct {
	process      *process // nil until started
	running      bool     // the process has not been reaped
	exited       bool
	connected    bool // the process that joined, which may be a descendant, is alive
	mustFinalize bool
	excused      bool // from MPI_Finalize: it has left, or failed

	moves uint32        // in the last sample
	used  time.Duration // of CPU, likewise
}

// newLocalRanks starts no process yet. ip is where other hosts reach this one, if that is known.
func newLocalRanks(p *plan, layout *Layout, ip netip.Addr, events reporter, d rankHandler) (c *localRanks, err error) {
	c = &localRanks{reporter: events, rankHandler: d, plan: p, layout: layout, processes: make([]rankProcess, len(p.Ranks)), awaited: 1}
	if c.segment, err = segment.Create(layout.places); err != nil {
		return nil, err
	}
	roll := join.Roll{Ranks: p.Ranks, Size: countRanks(p.Programs), IP: ip, Mpirun: p.Mpirun}
	if c.server, err = join.Listen(roll, c.segment.File(), p.Wish, c); err != nil {
		_ = c.segment.Close()
		return nil, err
	}
	return c, nil
}

func (c *localRanks) ranks() []int { return c.plan.Ranks }

func (c *localRanks) local(rank int) int {
	i, _ := slices.BinarySearch(c.plan.Ranks, rank)
	return i
}

func (c *localRanks) Joined(rank int, mustFinalize bool) {
	c.note(event{Kind: joined, Rank: rank, mustFinalize: mustFinalize})
}

func (c *localRanks) Closed(rank int) { c.note(event{Kind: disconnected, Rank: rank}) }
func (c *localRanks) Left(rank int)   { c.note(event{Kind: left, Rank: rank}) }

func (c *localRanks) Failed(rank, code int, message string) {
	c.note(event{Kind: failed, Rank: rank, Failure: &Failure{code, message}})
}

func (c *localRanks) Opened(rank int, topic string, channel *os.File) { c.opened(rank, topic, channel) }

// note acts on an event of a rank, completes it and reports it.
func (c *localRanks) note(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.local(e.Rank)
	h := &c.processes[i]
	switch e.Kind {
	case joined:
		h.connected, h.mustFinalize = true, e.mustFinalize
		c.awaited++
	case left:
		e.Gone, e.Finalized = true, h.mustFinalize
	case disconnected:
		h.connected, e.Gone = false, true
		c.awaited--
	case exited:
		h.running, h.exited, e.Gone = false, true, !h.connected
		if h.process != nil {
			c.awaited--
		}
	}
	h.excused = h.excused || e.Kind == left || e.Failure != nil
	e.Unfinalized = h.mustFinalize && !h.excused && h.exited && !h.connected
	if e.Gone {
		c.segment.MarkGone(i)
	}
	if peer, ok := c.segment.Missed(i); ok {
		e.Missed = []int{peer}
	}
	e.Late = e.Late || c.ending
	c.reporter <- e
	c.checkDone()
}

// checkDone needs the lock.
func (c *localRanks) checkDone() {
	if c.awaited == 0 && !c.over {
		c.over = true
		c.reporter <- event{Kind: done}
	}
}

func (c *localRanks) signal(sig syscall.Signal) {
	c.interrupted = c.interrupted || sig == syscall.SIGINT || sig == syscall.SIGTERM
	c.hadSIGTERM = c.hadSIGTERM || sig == syscall.SIGTERM
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range c.processes {
		if h.process != nil && (h.running || h.connected) {
			h.process.signal(sig)
		}
	}
}

func (c *localRanks) beginEnding() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ending = true
}

func (c *localRanks) terminate() {
	if c.beginEnding(); !c.hadSIGTERM {
		c.signal(syscall.SIGTERM)
	}
}

func (c *localRanks) kill() {
	c.beginEnding()
	c.signal(syscall.SIGKILL)
	for i := range c.processes {
		if p := c.processes[i].process; p != nil {
			p.kill()
		}
	}
	c.server.Close()
}

func (c *localRanks) release() { c.server.Release() }

func (c *localRanks) drain() {
	for _, s := range c.streams {
		s.stop()
	}
}

// close is for ranks that are done, or were never started.
func (c *localRanks) close() {
	c.server.Close()
	_ = c.segment.Close()
}
