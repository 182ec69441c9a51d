package launch

import (
	"os"
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/segment"
)

// A spawner is a process without shmrun that has launched jobs itself. Nothing else watches it,
// and while it is busy its workers are only idle. A nil spawner is never busy.
type spawner struct {
	segment *segment.Segment
	partial bool // its job has ranks on other hosts, which cannot be seen

	mu      sync.Mutex
	moves   uint32 // of all ranks, at the last look
	used    time.Duration
	sampled time.Time
	busy    bool
}

// isBusy reports whether, since a look half a sample ago, a rank has been outside any call or got further in one, or this one has computed.
func (s *spawner) isBusy() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	elapsed := time.Since(s.sampled)
	if elapsed < sampleInterval()/2 {
		return s.busy
	}
	moves, used := uint32(0), cpuTime(os.Getpid())
	s.busy = s.partial || used-s.used > elapsed/leastWork
	for rank := range s.segment.Ranks() {
		own, asleep := s.segment.Mailbox(rank).Sleeping()
		moves, s.busy = moves+own, s.busy || !asleep && !s.segment.Mailbox(rank).Gone()
	}
	s.busy = s.busy || moves != s.moves
	s.moves, s.used, s.sampled = moves, used, time.Now()
	return s.busy
}
