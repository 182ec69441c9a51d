package collectives_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func join(lower, upper string) string { return "(" + lower + upper + ")" }

func TestValueCollectives(t *testing.T) {
	onRanks(t, func(t *testing.T, world *comm.Comm) {
		me, last := world.Rank(), world.Size()-1
		var mine, forMe [][]int32
		folded := "0"
		for rank := range world.Size() {
			part := func(from, to int) []int32 {
				return append([]int32(nil), slices.Repeat([]int32{int32(from)}, to*to*1000)...)
			}
			if mine, forMe = append(mine, part(me, rank)), append(forMe, part(rank, me)); rank > 0 {
				folded = join(folded, fmt.Sprint(rank))
			}
		}
		check.Equal(t, check.Must(collectives.AlltoallValue(world, mine)), forMe)
		check.Equal(t, check.Must(collectives.ScatterValue(world, mine, last)), forMe[last])
		check.Equal(t, check.Must(collectives.AllreduceValue(world, fmt.Sprint(me), join)), folded)
		if me != last {
			folded = ""
		}
		check.Equal(t, check.Must(collectives.ReduceValue(world, fmt.Sprint(me), join, last)), folded)
	})
}

func TestABadValueOnOneRankFailsThoseThatItConcerns(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		me, one := world.Rank(), new(1)
		src, v, f := []*int{one, one, one}, one, func(a, _ *int) *int { return a }
		short, nilF := src, f
		if me == 1 {
			src, short, v, nilF = []*int{one, nil, one}, src[:2], nil, nil
		}
		check.Is(t, check.Err(collectives.AlltoallValue(world, src)), comm.ErrType, "nil")
		check.Is(t, check.Err(collectives.AlltoallValue(world, short)), comm.ErrCount)
		check.Is(t, check.Err(collectives.ScatterValue(world, src, 1)), comm.ErrType)
		check.Is(t, check.Err(collectives.ScatterValue(world, short, 1)), comm.ErrCount)
		check.Is(t, check.Err(collectives.ScatterValue(world, src, 3)), comm.ErrRoot)
		check.Is(t, check.Err(collectives.AllreduceValue(world, v, f)), comm.ErrType)
		check.Is(t, check.Err(collectives.AllreduceValue(world, one, nilF)), comm.ErrArg)
		check.Is(t, check.Err(collectives.AllreduceValue(world, one, func(_, _ *int) *int { return nil })), comm.ErrType)
		check.Is(t, check.Err(collectives.AllreduceValue(nil, one, f)), comm.ErrComm)
		check.Is(t, check.Err(collectives.ReduceValue(world, v, f, 0)), []error{comm.ErrType, comm.ErrType, nil}[me])
		func() {
			defer func() { check.Equal(t, recover() != nil, me == 0) }()
			check.Is(t, check.Err(collectives.AllreduceValue(world, 1, func(_, _ int) int { panic("boom") })), comm.ErrMismatch, "panicked")
		}()
		check.OK(t, collectives.Barrier(world))
	})
}

func TestValueCollectivesBetweenTwoGroups(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		me := world.Rank() // rank 0 is one group, and ranks 1 and 2 the other
		inter := check.Must(check.Must(world.Split(min(me, 1), 0)).CreateInter(0, world, 1-min(me, 1), 0))
		name := fmt.Sprint(me)
		check.Equal(t, check.Must(collectives.AllreduceValue(inter, name, join)), []string{"(12)", "0", "0"}[me])
		check.Equal(t, check.Must(collectives.ReduceValue(inter, name, join, []int{comm.Root, 0, 0}[me])), []string{"(12)", "", ""}[me])
		check.Equal(t, check.Must(collectives.ScatterValue(inter, []string{name}, []int{1, comm.ProcNull, comm.Root}[me])), []string{"2", "", ""}[me])
		check.Equal(t, check.Must(collectives.AlltoallValue(inter, [][]string{{"a", "b"}, {"c"}, {"d"}}[me])), [][]string{{"c", "d"}, {"a"}, {"b"}}[me])
		check.Is(t, check.Err(collectives.PrefixSum[int](inter, nil, nil)), comm.ErrComm)
		err := collectives.FirstError(inter, []error{nil, nil, io.EOF}[me])
		check.Equal(t, strings.Contains(err.Error(), "rank 1 of the"), true)
	})
}

func TestFirstError(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		me := world.Rank()
		check.OK(t, collectives.FirstError(world, nil))
		err := collectives.FirstError(world, []error{nil, io.EOF, nil, io.ErrNoProgress}[me])
		failure, _ := errors.AsType[*comm.OpError](err)
		check.Equal(t, []any{err.Error(), failure.Peer, errors.Is(err, io.EOF)}, []any{fmt.Sprintf("rank %d: FirstError: on rank 1: EOF", me), 1, me == 1})
		check.Equal(t, collectives.FirstError(world, errors.New("")) != nil, true)
		if me > 0 {
			err = collectives.FirstError(world, io.EOF)
			check.Is(t, err, comm.ErrPeerGone)
			check.Is(t, err, io.EOF)
		}
	})
}
