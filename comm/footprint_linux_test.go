package comm_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// sharedMappings returns the address space that the segment takes, and how much of that a core dump would hold.
func sharedMappings() (total, dumped int) {
	size := 0
	for line := range strings.Lines(string(check.Must(os.ReadFile("/proc/self/smaps")))) {
		var from, to int
		if strings.Contains(line, "/memfd:shmpi") {
			check.Must(fmt.Sscanf(line, "%x-%x", &from, &to))
			size = to - from
		} else if strings.HasPrefix(line, "VmFlags:") {
			if total += size; !strings.Contains(line, " dd") {
				dumped += size
			}
			size = 0
		}
	}
	return total, dumped
}

func TestAPeerCostsLittleAddressSpaceAndNoRoomInACore(t *testing.T) {
	const ranks = 12
	commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
		check.Must(comm.Alloc[byte](4 << 20)) // which must not spread out what peers read
		before, _ := sharedMappings()
		blocks := make([]int64, ranks)
		check.OK(t, collectives.Alltoall(check.Must(world.Dup()), blocks, blocks))
		for step := range ranks {
			check.Must(comm.Sendrecv(world, blocks, (world.Rank()+step)%ranks, 0, blocks, (world.Rank()-step+ranks)%ranks, 0))
		}
		after, dumped := sharedMappings()
		if perPeer := (after - before) / ranks; perPeer > 1<<20 || dumped > 0 {
			t.Errorf("each peer takes %d KiB, and a core would hold %d", perPeer>>10, dumped>>10)
		}
	})
}
