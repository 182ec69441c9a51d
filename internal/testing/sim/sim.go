// Package sim runs a whole job in one thread of control, and lets a seed make every choice.
//
// Its ranks are real engines, with real collectives and constructors. Only what an engine takes from outside is simulated:
// the clock and sleep (system.go), links (link.go, network.go) and memory (memory.go). Each goroutine of a rank is a coroutine,
// which runs only when the scheduler (scheduler.go) resumes it, and can be preempted wherever the engine reaches outside.
//
// One seed gives one schedule. It picks the machine and the thresholds (here), a correct MPI program (plan.go), the faults
// (faults.go), who runs, which frame arrives, and when a link is full. A schedule fails unless
//
//   - every byte and every status is right, and messages match in MPI's order (messages.go, collectives.go);
//   - no call fails before a fault, and no buffer is touched after its call has ended (actor.go);
//   - every wait ends, but for those that a fault excuses (waits.go);
//   - no engine holds anything at the end.
//
// Some seeds have a program of one-sided calls instead (windows.go).
//
// It does not model a weak memory order, or a rank that stops between two stores: ring, shm and the kill test see to those.
package sim

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A simulation is one schedule.
type simulation struct {
	random *rand.Rand
	scheduler
	faults
	trace   *strings.Builder // nil unless someone will read it
	failure error            // the first

	ranks     []*rank
	segments  []*memory
	mapped    int // bytes taken from mappedMemory
	pipes     []*pipe
	realRings bool // local peers use link.Shared, and so the short paths
	// Each segment is a job of its own. They have no world in common, so links close when they are idle, and open again.
	severalJobs bool
	plan        plan
	hasWindows  bool // a windowPlan takes its place
}

// A rank is one process.
type rank struct {
	sim      *simulation
	number   int // in the world
	local    int // in its segment
	memory   *memory
	segment  *segment.Segment
	engine   *engine.Engine
	world    *engine.Comm
	endpoint engine.Endpoint
	peers    []*engine.Peer // of all ranks, if there are several jobs
	actors   []*actor

	dead, left bool
	listening  bool
	endIdling  func() // nil unless its program has ended, and it only serves the others
}

func (r *rank) isGone() bool { return r.dead || r.left }

// Run runs the schedule of a seed. The error of one that fails has the seed, and a trace.
// Schedules share memory and coll.Limits, so a process runs one at a time.
func Run(seed uint64) error {
	if run(seed, nil) == nil {
		return nil
	}
	trace, err := Trace(seed)
	return fmt.Errorf("the trace of seed %d:\n%s\nseed %d: %w", seed, trace, seed, err)
}

// Trace is Run, and returns all that happened, one event to a line.
func Trace(seed uint64) (string, error) {
	var trace strings.Builder
	err := run(seed, &trace)
	return trace.String(), err
}

// One seed in windowSeeds has a windowPlan.
const windowSeeds = 5

func run(seed uint64, trace *strings.Builder) error {
	defer func(limits coll.Thresholds) { coll.Limits = limits }(coll.Limits)
	s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), trace: trace}
	defer s.releaseMemory()
	defer s.unwindThreads()
	s.pickPace()
	s.hasWindows = seed%windowSeeds == windowSeeds-1
	if s.startRanks(); s.hasWindows {
		s.runWindows()
		return s.failure
	}
	s.makePlan()
	s.pickFaults()
	for _, r := range s.ranks {
		r.spawn("main", r.main)
	}
	for _, phase := range []func(){s.checkWaits, s.revokeAll, s.checkAllHaveEnded, s.endIdling, s.checkMessages, s.checkBuffers, s.checkUsage} {
		if s.runUntilQuiet(); s.failure == nil {
			phase()
		}
	}
	return s.failure
}

func (s *simulation) chance(p float64) bool { return s.random.Float64() < p }

func pick[T any](s *simulation, values ...T) T { return values[s.random.IntN(len(values))] }

func (s *simulation) logf(format string, args ...any) {
	if s.trace == nil || s.over {
		return
	}
	who := ""
	if s.current != nil {
		who = s.current.String()
	}
	fmt.Fprintf(s.trace, "%6d  %-16s %s\n", s.turns, who, fmt.Sprintf(format, args...))
}

func (s *simulation) failf(format string, args ...any) {
	if s.failure == nil && !s.over {
		s.failure = fmt.Errorf(format, args...)
		s.logf("FAILED")
	}
}

// startRanks deals 2 to 5 ranks to 1 to 3 segments, which are on one host or several.
func (s *simulation) startRanks() {
	s.realRings = s.chance(0.35)
	limits, segments, crowded := s.pickLimits(), pick(s, 1, 1, 1, 2, 2, 3), s.chance(0.25)
	places, homes := make([][]segment.Place, segments), make([]int, 2+s.random.IntN(4))
	for number := range homes {
		home := s.random.IntN(segments)
		s.ranks = append(s.ranks, &rank{sim: s, number: number, local: len(places[home]), engine: engine.New()})
		numa := int32(s.random.IntN(2))
		homes[number], places[home] = home, append(places[home], segment.Place{NUMA: numa, L3: numa, Core: numa, Node: -1, Crowded: crowded})
	}
	memories := make([]*memory, segments)
	for home := range memories {
		if len(places[home]) > 0 {
			memories[home] = s.newMemory(places[home], uint64(1+s.random.IntN(3)))
		}
	}
	var endpoints []engine.Endpoint
	for number, r := range s.ranks {
		r.memory = memories[homes[number]]
		r.segment = check.Must(segment.Attach(r.memory))
		r.world = r.engine.Start(engine.Config{System: system{s}, Links: links{r}, Limits: limits}, r.segment, r.local)
		r.endpoint = check.Must(r.engine.Listen(netip.Addr{}))
		endpoints = append(endpoints, r.endpoint)
		s.logf("rank %d is in segment %d, on host %d", number, r.endpoint.ID.Segment, r.memory.host)
	}
	s.severalJobs = !s.hasWindows && len(s.segments) > 1 && s.chance(0.3)
	for _, r := range s.ranks {
		if s.severalJobs {
			r.peers = check.Must(r.engine.Peers(endpoints))
		} else if err := r.world.Span(endpoints); err != nil {
			s.failf("Span: %v", err)
		}
	}
	s.logf("real rings: %v; several jobs: %v; crowded: %v\n%+v\n%+v", s.realRings, s.severalJobs, crowded, limits, coll.Limits)
}

// pickLimits shrinks the thresholds, so that a few hundred bytes take every path.
func (s *simulation) pickLimits() engine.Limits {
	l := &coll.Limits
	l.LeastPiece, l.LongestPiece, l.Staging, l.LeastZeroCopy, l.Unreclaimed, l.Tile = 64, 128, 512, 64, pick(s, 0, 1<<10), 24
	l.Direct, l.FlatReduce, l.CrowdedFlatReduce, l.PairFlatReduce = pick(s, -1, 32, 256), pick(s, 0, 512, 1<<20), pick(s, 0, 1<<10), pick(s, 0, 256)
	l.TreeReduce, l.TreeScatter, l.SlotFan, l.MessageFan = pick(s, 0, 1<<20), pick(s, 0, 1<<20), pick(s, 2, 64), pick(s, 2, 4)
	l.Flat, l.SlotTables = s.chance(0.3), pick(s, 0, 1, 2, 8, 8, 8)
	limits := engine.Limits{
		LongestEager: pick(s, 16, 200, 1000), LeastSingleCopy: pick(s, 1, 100, 300), PullSize: pick(s, 50, 1<<20),
		UnexpectedBudget: pick(s, 1<<10, 1<<12, 1<<20), SpinPolls: pick(s, 0, 1, 4), PassesPerSweep: pick(s, 2, 7, 1024), FewPeers: pick(s, 0, 3),
	}
	if s.realRings && s.chance(0.3) { // long enough for chunks
		limits.LongestEager, limits.PullSize = 64<<10, 16<<10
	}
	return limits
}

// checkUsage comes when every rank has freed all that it made.
func (s *simulation) checkUsage() {
	for _, r := range s.ranks {
		if r.isGone() {
			continue
		}
		usage := r.engine.Usage()
		if s.ranksFailed || s.plan.creationFailed { // a table waits for all its readers to close it
			usage.SlotTables, usage.StagedBytes = 0, 0
		}
		if s.plan.world.failed { // its team keeps what it was sent, and is never freed
			usage.Buffers, usage.StagedBytes = min(usage.Buffers, 0), 0
		}
		if usage != (engine.Usage{}) {
			s.failf("at the end, rank %d holds %+v", r.number, usage)
		}
	}
}
