package segment

import (
	"os"
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sys/cgroup"
	"github.com/shmpi/shmpi/shm"
)

// The kernel grants memory that the machine or the cgroup does not have, and then kills a process to find the pages.
// So we ask first. That takes longer than a small allocation, so each answer leaves an allowance for the next ones.
const largestAllowance, allowanceLife = 16 << 20, 100 * time.Millisecond

var (
	memory    = sync.OnceValue(func() *cgroup.Memory { return cgroup.FindMemory(os.DirFS("/")) })
	allowance struct {
		sync.Mutex
		bytes int
		since time.Time
	}
)

// Spend refuses n bytes that are not free. Otherwise it says how many of them the caller may touch before it asks again:
// all of them, up to shm.Align.
func (s *Segment) Spend(n int) (granted int, err error) {
	allowance.Lock()
	defer allowance.Unlock()
	if n > allowance.bytes || time.Since(allowance.since) > allowanceLife {
		room, err := roomFor(n)
		if allowance.bytes = 0; err != nil {
			return 0, err
		}
		// All ranks may spend theirs at once, and each block costs private memory too.
		allowance.bytes, allowance.since = min(max(room/(2*s.Ranks()), shm.Align), largestAllowance), time.Now()
	}
	granted = min(n, allowance.bytes)
	allowance.bytes -= granted
	return granted, nil
}

// Affordable refuses a block of private or shared memory that is larger than an allowance, and than what is free.
func Affordable(n int) (err error) {
	if n > largestAllowance {
		_, err = roomFor(n)
	}
	return err
}

func roomFor(n int) (room int, err error) {
	const bytesPerPageTableByte = 256 // for two processes that map the block
	room = memory().Room()
	if room -= room / bytesPerPageTableByte; n > room {
		return 0, fault.New(fault.NoMemory, "%d bytes of shared memory are more than the %d that are free", n, room)
	}
	return room, nil
}
