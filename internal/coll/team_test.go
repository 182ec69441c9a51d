package coll

import (
	"testing"

	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestAnExposedBlockOutlastsItsLabel(t *testing.T) {
	const n = 4 << 20
	j, data := newJob(t, 3, func() {}), pattern(n)
	exposed, dst := j.shared(0, data), make([]byte, n)
	exchange := func(rank int, dst, src [][]byte) {
		j.start(rank, Call{Kind: Alltoallv, Parts: &Parts{Dst: dst, Src: src}})
	}
	exchange(0, make([][]byte, 3), [][]byte{nil, exposed, nil})
	exchange(1, [][]byte{dst, nil, nil}, [][]byte{nil, nil, data})
	exchange(2, [][]byte{nil, make([]byte, n), nil}, make([][]byte, 3))
	for _, rank := range []int{0, 2, 1, 2, 1} {
		j.step(rank)
	}
	if j.step(0) {
		clear(exposed)
	}
	j.finish()
	j.holds(1, dst, data)
}

func TestDataFromAFailedOwnerIsNotPassedOn(t *testing.T) {
	for _, kind := range []Kind{Bcast, Scan} {
		j, data := newJob(t, 3, func() { Limits.SlotFan, Limits.TreeReduce = 1, 0 }), pattern(Limits.LeastZeroCopy)
		bufs := [][]byte{j.shared(0, data), make([]byte, len(data)), make([]byte, len(data))}
		for rank, buf := range bufs {
			j.start(rank, Call{Kind: kind, Dst: buf, Src: buf, Op: xor{}})
		}
		j.step(0)
		j.teams[0].Cancel(fault.New(fault.Canceled, "canceled"))
		clear(bufs[0])
		j.finish()
		check.Is(t, j.err(1), fault.Canceled)
		check.Is(t, j.err(2), fault.Canceled)
	}
}

func TestAnElementLongerThanTheCreditGetsThrough(t *testing.T) {
	j, data := newJob(t, 2, func() { Limits.SlotTables = 0 }), pattern(3*transport.Credit)
	element, dst := &elem.Type{Code: elem.Byte.Code, Size: transport.Credit}, make([]byte, len(data))
	j.start(0, Call{Kind: Allreduce, Type: element, Dst: make([]byte, len(data)), Src: data, Op: xor{}})
	j.start(1, Call{Kind: Allreduce, Type: element, Dst: dst, Src: dst, Op: xor{}})
	j.finish()
	j.holds(1, dst, data)
}
