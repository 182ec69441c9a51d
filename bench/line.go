package main

import (
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/shm"
)

var errOneCPU = errors.New("line: ranks 0 and 1 share one CPU, or are on two hosts; start it with a core for each: shmrun -n 2 ./bench line")

// A lap uses this many lines each way, because a line's cost depends on its address.
const lapLength = 16

// lanes is the shared memory. Rank r alone stores to lanes[r].
type lanes [2][lapLength]struct {
	stamp atomic.Int64 // the trip's number; negative in the last lap
	_     [120]byte    // lines are prefetched in pairs
}

// A line bounces bare cache lines between ranks 0 and 1, with no library in between.
type line struct {
	absent bool // there are not two ranks that can run at once
	rank   int
	mem    []byte // nil if absent, and on other ranks
	trips  int64
}

const lineVersion = 1

// openLine is collective.
func openLine(world *comm.Comm) (*line, error) {
	l := &line{rank: world.Rank()}
	var err error
	if l.absent, err = oneCPU(world); l.absent || l.rank > 1 || err != nil {
		return l, err
	}
	segment, err := shareSegment(world)
	if err != nil {
		return nil, err
	}
	l.mem, err = segment.Map(0, shm.Align)
	return l, errors.Join(err, segment.Close())
}

// oneCPU reports, on every rank, whether ranks 0 and 1 have only one CPU between them, or no memory.
func oneCPU(world *comm.Comm) (bool, error) {
	if world.Size() < 2 {
		return true, nil
	}
	if hosts := (*engine.Comm)(world).Locations(); hosts[0][0] != hosts[1][0] {
		return true, nil
	}
	span := []float64{math.Inf(-1), math.Inf(-1)}
	if world.Rank() < 2 {
		first, last, err := cpuSpan()
		if err != nil {
			return false, err
		}
		span = []float64{-float64(first), float64(last)}
	}
	err := maxOverRanks(world, span)
	return -span[0] == span[1], err
}

// shareSegment gives ranks 0 and 1 the same new segment.
func shareSegment(world *comm.Comm) (*shm.Segment, error) {
	if world.Rank() == 1 {
		path, _, err := comm.RecvAppend[byte](world, nil, 0, tagControl)
		if err != nil {
			return nil, err
		}
		segment, err := openSegment(string(path))
		if err != nil {
			return nil, err
		}
		return segment, comm.Send[byte](world, nil, 0, tagAck)
	}
	segment, err := shm.Create("bench-line", shm.Align, lineVersion)
	if err != nil {
		return nil, err
	}
	if err := comm.Send(world, []byte(segmentPath(segment)), 1, tagControl); err != nil {
		return nil, err
	}
	// The path is good only while the segment is open here.
	_, err = comm.Recv[byte](world, nil, 1, tagAck)
	return segment, err
}

func (l *line) close() error {
	if l.mem == nil {
		return nil
	}
	return shm.Unmap(l.mem)
}

// sample is a quick reading, to go beside a batch.
func (l *line) sample() float64 { return l.time(64, time.Millisecond) }

// time returns, on rank 0, the mean nanoseconds one way over that many laps, or as
// many as fit in limit. Ranks 0 and 1 must both call it.
func (l *line) time(laps int, limit time.Duration) float64 {
	switch {
	case l.mem == nil:
	case l.rank == 0:
		l.lead(false) // after which both ranks are awake
		start, done := now(), 0
		for last := false; !last; {
			done++
			last = done >= laps || now()-start > limit
			l.lead(last)
		}
		return mean(now()-start, 2*lapLength*done)
	default:
		for !l.follow() {
		}
	}
	return 0
}

func (l *line) lead(last bool) {
	shared := lanesIn(l.mem)
	for i := range lapLength {
		l.trips++
		stamp := l.trips
		if last {
			stamp = -stamp
		}
		shared[0][i].stamp.Store(stamp)
		await(&shared[1][i].stamp, l.trips)
	}
}

func (l *line) follow() (last bool) {
	shared := lanesIn(l.mem)
	for i := range lapLength {
		l.trips++
		last = await(&shared[0][i].stamp, l.trips) < 0
		shared[1][i].stamp.Store(l.trips)
	}
	return last
}

// await spins until word holds trip or its negative, and returns which.
func await(word *atomic.Int64, trip int64) int64 {
	// Far longer than a line takes: the peer is not running, and may need this CPU.
	const patience = 1 << 16
	for spins := 1; ; spins++ {
		if stamp := word.Load(); stamp == trip || stamp == -trip {
			return stamp
		}
		if spins%patience == 0 {
			yield()
		}
	}
}
