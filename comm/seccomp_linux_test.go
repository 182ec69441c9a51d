package comm_test

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// Containers commonly refuse these calls.
func TestLongMessagesNeedNoCrossMemoryCalls(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		check.Refuse(t, unix.EPERM, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV)
		buf := pattern(world.Rank(), 4<<20)
		check.Must(comm.Sendrecv(world, buf, 1-world.Rank(), 0, buf, 1-world.Rank(), 0))
		check.Equal(t, buf, pattern(1-world.Rank(), 4<<20))

		// The stream stalls, and the pull is refused.
		if world.Rank() == 0 {
			r := comm.Isend(world, buf, 1, 0)
			time.Sleep(20 * time.Millisecond)
			check.Must(r.Wait())
		} else {
			check.Must(comm.Recv(world, buf, 0, 0))
		}
		check.Equal(t, buf, pattern(1, 4<<20))
	})
}

// Rank 1 can map nothing more, once the two have exchanged a message of the length warm, if that is not 0.
func TestAMappingThatFailsIsAnErrorAtBothEnds(t *testing.T) {
	for name, c := range map[string]struct{ sender, warm, length int }{
		"the receiver's ring":  {0, 0, 8},
		"the receiver's chunk": {0, 8, 2 << 20},
		"the sender's ring":    {1, 0, 8},
		"the sender's chunk":   {1, 8, 2 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
				rank, buf := world.Rank(), make([]byte, c.length)
				if c.warm > 0 && rank < 2 {
					check.Must(comm.Sendrecv(world, buf[:c.warm], 1-rank, 0, buf[:c.warm], 1-rank, 0))
				}
				if rank == 1 {
					check.RefuseSharedMappings(t)
				}
				check.OK(t, collectives.Barrier(world))
				switch rank {
				case 2: // a bystander, so that a wildcard still has a sender
					check.Is(t, check.Err(comm.Recv(world, buf, 0, 0)), comm.ErrPeerGone)
					return
				case c.sender:
					check.Is(t, comm.Ssend(world, buf, 1-rank, 0), comm.ErrNoMemory)
				default:
					check.Is(t, check.Err(comm.Recv(world, buf, comm.AnySource, 0)), comm.ErrNoMemory)
				}
				check.Is(t, comm.Send(world, buf, 1-rank, 0), comm.ErrNoMemory)
			})
		})
	}
}

func TestBuffersThatThePeerCannotMap(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		const n = 1 << 20
		peer, shared, private := 1-world.Rank(), check.Must(comm.Alloc[byte](n)), make([]byte, n)
		check.Must(comm.Sendrecv(world, private[:8<<10], peer, 0, private[:8<<10], peer, 0)) // maps the first chunks
		if copy(shared, pattern(world.Rank(), n)); world.Rank() == 1 {
			check.RefuseSharedMappings(t)
		}
		check.OK(t, collectives.Barrier(world))
		if world.Rank() == 0 {
			check.OK(t, comm.Send(world, shared[:40<<10], 1, 0)) // streamed instead
			check.Is(t, check.Err(comm.Recv(world, shared, 1, 0)), comm.ErrNoMemory)
		} else {
			check.Must(comm.Recv(world, shared[:40<<10], 0, 0))
			check.Equal(t, shared[:40<<10], pattern(0, n)[:40<<10])
			check.Is(t, comm.Send(world, private, 0, 0), comm.ErrNoMemory)
		}
		check.Is(t, collectives.Allreduce(world, private, private, collectives.Sum), comm.ErrNoMemory)
	})
}
