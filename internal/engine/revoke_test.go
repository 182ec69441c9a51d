package engine_test

import (
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestRevokeEndsASendThatHasOutlivedItsCommunicator(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		dup := check.Must(world.Dup())
		if world.Rank() == 0 {
			send := comm.Issend(dup, []int{1}, 1, 0)
			check.OK(t, dup.Free())
			check.OK(t, collectives.Barrier(world))
			check.Is(t, comm.WaitAll(send), comm.ErrCanceled, "rank 1 has revoked")
		} else {
			check.OK(t, collectives.Barrier(world))
			dup.Revoke()
		}
		check.OK(t, collectives.Barrier(world))
	})
}
