package coll

import (
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestALoanIsNotOverWhenItsLabelIsTaken(t *testing.T) {
	const n = 4 << 20
	j, data := newJob(t, 3, func() {}), pattern(n)
	lent, dst := j.shared(0, data), make([]byte, n)
	exchange := func(rank int, dst, src [][]byte) {
		j.start(rank, Call{Kind: Alltoallv, Parts: &Parts{Dst: dst, Src: src}})
	}
	exchange(0, make([][]byte, 3), [][]byte{nil, lent, nil})
	exchange(1, [][]byte{dst, nil, nil}, [][]byte{nil, nil, data})
	exchange(2, [][]byte{nil, make([]byte, n), nil}, make([][]byte, 3))
	for _, rank := range []int{0, 2, 1, 2, 1} {
		j.step(rank)
	}
	if j.step(0) {
		clear(lent)
	}
	j.finish()
	j.holds(1, dst, data)
}

func TestALoanThatWasWithdrawnIsNotPassedOn(t *testing.T) {
	for _, kind := range []Kind{Bcast, Scan} {
		j, data := newJob(t, 3, func() { Limits.BoardFan, Limits.Climb = 1, 0 }), pattern(Limits.LeastLoan)
		bufs := [][]byte{j.shared(0, data), make([]byte, len(data)), make([]byte, len(data))}
		for rank, buf := range bufs {
			j.start(rank, Call{Kind: kind, Dst: buf, Src: buf, Op: xor{}})
		}
		j.step(0)
		j.teams[0].Cancel(fault.New(fault.Canceled, "withdrawn"))
		clear(bufs[0])
		j.finish()
		check.Is(t, j.teams[1].err, fault.Canceled)
		check.Is(t, j.teams[2].err, fault.Canceled)
	}
}

func TestOldStampsDoNotPassForNewOnes(t *testing.T) {
	for _, fan := range []int{Limits.BoardFan, 1} { // a Bcast uses the first lane, and then the second
		j := newJob(t, 3, func() { Limits.BoardFan = fan })
		skipTo := func(call uint64) {
			for _, team := range j.teams {
				team.number, team.reclaimed, team.uses = call-1, call-1, [slotCount]use{}
				team.board.finished.Store(call - 1)
			}
		}
		bcast := func(data []byte, order ...int) {
			bufs := [][]byte{data, make([]byte, len(data)), make([]byte, len(data))}
			for _, rank := range order {
				j.start(rank, Call{Kind: Bcast, Dst: bufs[rank], Src: bufs[rank]})
				j.step(rank)
			}
			j.finish()
			j.holds(2, bufs[2], data)
		}
		for i, order := range [][]int{{0, 1, 2}, {0, 1, 2}, {2, 1, 0}} {
			skipTo(uint64(i)<<32 + 100)
			bcast(pattern(4<<20 + i)[i:], order...)
			skipTo(uint64(i)<<32 + 1<<31)
			for range slotCount {
				for rank := range j.teams {
					j.start(rank, Call{Kind: Barrier})
				}
				j.finish()
			}
		}
	}
}

func TestAnElementLongerThanTheCreditGetsThrough(t *testing.T) {
	j, data := newJob(t, 2, func() { Limits.Boards = 0 }), pattern(3*creditWindow)
	element, dst := &elem.Type{Code: elem.Byte.Code, Size: creditWindow}, make([]byte, len(data))
	j.start(0, Call{Kind: Allreduce, Type: element, Dst: make([]byte, len(data)), Src: data, Op: xor{}})
	j.start(1, Call{Kind: Allreduce, Type: element, Dst: dst, Src: dst, Op: xor{}})
	j.finish()
	j.holds(1, dst, data)
}

func TestAClosedTeamLeavesItsOldBoardAlone(t *testing.T) {
	j := newJob(t, 2, func() {})
	j.teams[0].Close()
	j.teams[1].Close()
	if !j.teams[0].dissolve() {
		t.Fatal("the team is still there")
	}
	if j.teams[0].Leave(); j.teams[0].board.state.Load() != 0 {
		t.Error("the board's next team starts as failed")
	}
}
