package segment

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/fault"
)

// Commit gives n bytes of a rank's heap their pages now, on the caller's NUMA node. It needs no lock.
// It goes in steps, because other ranks may be using up the same memory meanwhile.
func (s *Segment) Commit(rank int, ref Ref, n int) error {
	for offset := s.fileOffset(rank, ref); n > 0; {
		step, err := s.Spend(n)
		if err != nil {
			return err
		}
		if err := s.shared.Commit(offset, step); err != nil {
			return fmt.Errorf("%w: %d bytes: %w", fault.NoMemory, n, err)
		}
		offset, n = offset+int64(step), n-step
	}
	return nil
}

// discard returns the pages of a rank's block to the kernel. It reads as zeros afterwards.
func (s *Segment) discard(rank int, b Block) {
	if s.shared.Discard(s.fileOffset(rank, b.Ref), len(b.Mem)) != nil {
		clear(b.Mem)
	}
}

// DiscardMapped returns the pages of a range from Map, whose Segment may be closed.
func DiscardMapped(mem []byte) {
	_ = unix.Madvise(mem, unix.MADV_REMOVE) // they then stay until the owner discards the block
}

// leaveOutOfCore keeps a mapping out of core dumps, for which the kernel would first give every hole its pages.
func leaveOutOfCore(mem []byte) {
	_ = unix.Madvise(mem, unix.MADV_DONTDUMP) // a refusal only makes the dump larger
}

// largestFile is the limit of ulimit -f, which binds a memfd too.
func largestFile() int64 {
	limit := unix.Rlimit{Cur: unix.RLIM_INFINITY}
	_ = unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) // fails only for bad arguments
	return int64(min(limit.Cur, math.MaxInt64))
}

// strictOvercommit reports the one setting under which touching a page of a memfd can raise SIGBUS.
var strictOvercommit = sync.OnceValue(func() bool {
	mode, _ := os.ReadFile("/proc/sys/vm/overcommit_memory")
	return bytes.HasPrefix(mode, []byte("2"))
})
