package segment

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"

	"github.com/shmpi/shmpi/internal/fault"
)

// Commit gives n bytes of a rank's heap their pages now, on the caller's NUMA node. It needs no lock.
func (s *Segment) Commit(rank int, ref Ref, n int) error {
	if n == 0 {
		return nil
	}
	if err := s.shared.Commit(fileOffset(rank, ref), n); err != nil {
		return fmt.Errorf("%w: %d bytes: %w", fault.NoMemory, n, err)
	}
	return nil
}

// Discard returns the pages of a block in a rank's heap to the kernel. It reads as zeros afterwards.
func (s *Segment) Discard(rank int, b Block) {
	if s.shared.Discard(fileOffset(rank, b.Ref), len(b.Mem)) != nil {
		clear(b.Mem)
	}
}

// strictOvercommit reports the one setting under which touching a page of a memfd can raise SIGBUS.
var strictOvercommit = sync.OnceValue(func() bool {
	mode, _ := os.ReadFile("/proc/sys/vm/overcommit_memory")
	return bytes.HasPrefix(mode, []byte("2"))
})

// Affordable refuses n bytes that the machine or the container has no memory for.
// The kernel would grant them, and then kill a process to find the pages.
func Affordable(n int) error {
	if n <= 16<<20 { // it takes too long to ask
		return nil
	}
	room := math.MaxInt
	if free, ok := numberIn("/proc/meminfo", "MemAvailable:"); ok {
		swap, _ := numberIn("/proc/meminfo", "SwapFree:")
		room = (free + swap) << 10
	}
	if limit, ok := numberIn("/sys/fs/cgroup/memory.max", ""); ok {
		// The rest of a cgroup's memory is cache, which the kernel can drop.
		private, _ := numberIn("/sys/fs/cgroup/memory.stat", "anon ")
		shared, _ := numberIn("/sys/fs/cgroup/memory.stat", "\nshmem ")
		room = min(room, limit-private-shared)
	}
	if n > room {
		return fault.New(fault.NoMemory, "%d bytes of shared memory are more than the %d that are free", n, room)
	}
	return nil
}

// numberIn returns the number after the first label in a file.
func numberIn(path, label string) (n int, ok bool) {
	text, _ := os.ReadFile(path)
	_, rest, _ := bytes.Cut(text, []byte(label))
	for word := range bytes.FieldsSeq(rest) {
		n, err := strconv.Atoi(string(word))
		return n, err == nil
	}
	return 0, false
}
