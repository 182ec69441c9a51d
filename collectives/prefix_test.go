package collectives_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func onRanks(t *testing.T, body func(t *testing.T, world *comm.Comm)) {
	for _, ranks := range []int{1, 2, 3, 5, 8} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) { commtest.Run(t, ranks, body) })
	}
}

// checkPrefixSum gives some ranks nothing, and others up to most elements.
func checkPrefixSum[T collectives.Integer](t *testing.T, world *comm.Comm, most int) {
	random := rand.New(rand.NewPCG(uint64(most), 1))
	var src, want []T
	var sum T
	for rank := range world.Size() {
		for range random.IntN(most+1) * min(random.IntN(4), 1) {
			v := T(random.Uint64())
			if rank == world.Rank() {
				src, want = append(src, v), append(want, sum)
			}
			sum += v
		}
	}
	for _, dst := range [][]T{slices.Clone(src), src} {
		check.Equal(t, check.Must(collectives.PrefixSum(world, dst, src)), sum)
		check.Equal(t, slices.Equal(dst, want), true)
	}
}

func TestPrefixSumsEqualASerialLoop(t *testing.T) {
	onRanks(t, func(t *testing.T, world *comm.Comm) {
		for _, most := range []int{0, 1, 100, 101, 70_000} {
			checkPrefixSum[int64](t, world, most)
			checkPrefixSum[uint32](t, world, most)
			checkPrefixSum[int8](t, world, most)
			checkPrefixSum[time.Duration](t, world, most)
		}
		digits := collectives.Func(func(lower, upper int) int { return 10*lower + upper }) // which does not even associate
		before, total, err := collectives.ExscanTotal(world, world.Rank()+1, digits)
		want := []int{0, 1, 12, 123, 1234, 12345, 123456, 1234567, 12345678}
		check.Equal(t, []any{before, total, err}, []any{want[world.Rank()], want[world.Size()], nil})
	})
}

func TestPrefixSumsRefuseBadArguments(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		buf := []int{1, 2, 3}
		check.Is(t, check.Err(collectives.PrefixSum(world, buf[:2], buf[1:])), comm.ErrBuffer)
		check.Is(t, check.Err(collectives.PrefixSum(nil, buf, buf)), comm.ErrComm)
		_, _, err := collectives.ExscanTotal(world, 1, nil)
		check.Is(t, err, comm.ErrArg)
		_, _, err = collectives.ExscanTotal(world, "text", func(_, _, _ []string) {})
		check.Is(t, err, comm.ErrType)

		c := check.Must(world.Dup())
		if world.Rank() == 0 {
			err = collectives.Allgather(c, buf, []int{1})
		} else {
			_, _, err = collectives.ExscanTotal(c, 1, collectives.Sum)
		}
		check.Is(t, err, comm.ErrMismatch, "ExscanTotal")

		buf = []int{1, 2, 3}
		if world.Rank() == 2 {
			check.Is(t, check.Err(collectives.PrefixSum(world, make([]int, 2), buf)), comm.ErrCount)
		} else if _, err = collectives.PrefixSum(world, buf, buf); !errors.Is(err, comm.ErrPeerGone) {
			check.Is(t, err, comm.ErrMismatch)
		}
		check.Equal(t, buf, []int{1, 2, 3})
	})
}
