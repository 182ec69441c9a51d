package comm_test

import (
	"math"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func hasDims(t *testing.T, cart *comm.Cart, wantDims []int, wantPeriodic []bool) {
	t.Helper()
	dims, periodic := cart.Dims()
	check.Equal(t, dims, wantDims)
	check.Equal(t, periodic, wantPeriodic)
}

func shiftError(cart *comm.Cart, dim int) error {
	_, _, err := cart.Shift(dim, 1)
	return err
}

func TestCartIsRowMajorAndLeavesSpareRanksOut(t *testing.T) {
	commtest.Run(t, 7, func(t *testing.T, world *comm.Comm) {
		dims, periodic := []int{2, 3}, []bool{false, true}
		cart := check.Must(world.CreateCart(dims, periodic, false))
		if world.Rank() == 6 {
			check.Equal(t, cart, nil)
			check.Is(t, check.Err(cart.Coords(0)), comm.ErrComm)
			check.Is(t, check.Err(cart.Sub(true, true)), comm.ErrComm)
			check.Equal(t, cart.Free(), (*comm.Comm)(nil).Free())
			return
		}
		dims[0], periodic[0] = 9, true
		dims, periodic = cart.Dims()
		dims[1], periodic[1] = 9, false
		hasDims(t, cart, []int{2, 3}, []bool{false, true})
		check.Equal(t, []int{cart.Rank(), cart.Size()}, []int{world.Rank(), 6})
		for rank := range 6 {
			check.Equal(t, check.Must(cart.Coords(rank)), []int{rank / 3, rank % 3})
			for _, turns := range []int{0, 1, -1, -100} {
				check.Equal(t, check.Must(cart.RankAt(rank/3, rank%3+3*turns)), rank)
			}
		}
		for _, coords := range [][]int{{2, 0}, {-1, 0}, {math.MinInt, 0}, {0}, {0, 0, 0}} {
			check.Is(t, check.Err(cart.RankAt(coords...)), comm.ErrArg)
		}
		check.Is(t, check.Err(cart.Coords(6)), comm.ErrRank)
		check.Is(t, check.Err(cart.Coords(-1)), comm.ErrRank)
		check.Is(t, shiftError(cart, 2), comm.ErrArg)
		check.Is(t, shiftError(cart, -1), comm.ErrDims)
		check.OK(t, cart.Free())
		check.Is(t, check.Err(cart.Coords(0)), comm.ErrComm)
	})
}

func TestCartShift(t *testing.T) {
	const none = comm.ProcNull
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		line := check.Must(world.CreateCart([]int{4}, nil, false))
		ring := check.Must(world.CreateCart([]int{4}, []bool{true}, false))
		for _, test := range []struct {
			cart *comm.Cart
			by   int
			want [4][2]int // source and dest of each rank
		}{
			{line, 1, [4][2]int{{none, 1}, {0, 2}, {1, 3}, {2, none}}},
			{line, -3, [4][2]int{{3, none}, {none, none}, {none, none}, {none, 0}}},
			{line, 0, [4][2]int{{0, 0}, {1, 1}, {2, 2}, {3, 3}}},
			{line, math.MinInt, [4][2]int{{none, none}, {none, none}, {none, none}, {none, none}}},
			{ring, -5, [4][2]int{{1, 3}, {2, 0}, {3, 1}, {0, 2}}},
			{ring, math.MaxInt, [4][2]int{{1, 3}, {2, 0}, {3, 1}, {0, 2}}},
		} {
			source, dest, err := test.cart.Shift(0, test.by)
			check.OK(t, err)
			check.Equal(t, [2]int{source, dest}, test.want[world.Rank()])
			got := []int{none}
			check.Must(comm.Sendrecv(test.cart.Comm, []int{world.Rank()}, dest, 0, got, source, 0))
			check.Equal(t, got[0], source)
		}
	})
}

func TestCartOfNoDimensions(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		cart := check.Must(world.CreateCart(nil, nil, true))
		if world.Rank() > 0 {
			check.Equal(t, cart, nil)
			return
		}
		hasDims(t, cart, nil, nil)
		check.Equal(t, cart.Size(), 1)
		check.Equal(t, check.Must(cart.RankAt()), 0)
		check.Equal(t, check.Must(cart.Coords(0)), []int{})
		check.Is(t, shiftError(cart, 0), comm.ErrTopology)
		check.Equal(t, check.Must(cart.Sub()).Size(), 1)
	})
}

func TestCartSub(t *testing.T) {
	commtest.Run(t, 24, func(t *testing.T, world *comm.Comm) {
		cart := check.Must(world.CreateCart([]int{2, 3, 4}, []bool{false, false, true}, false))
		at := check.Must(cart.Coords(cart.Rank()))

		plane := check.Must(cart.Sub(true, false, true))
		hasDims(t, plane, []int{2, 4}, []bool{false, true})
		check.Equal(t, check.Must(plane.Coords(plane.Rank())), []int{at[0], at[2]})
		check.Equal(t, check.Must(collectives.ScanOne(plane.Comm, 1<<at[1], collectives.BitOr)), 1<<at[1])

		point := check.Must(cart.Sub(false, false, false))
		hasDims(t, point, nil, nil)
		check.Equal(t, point.Size(), 1)
	})
}

func TestCartCreationFailsOnEveryRank(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		for _, test := range []struct {
			dims     []int
			periodic []bool
			reorder  bool
			class    error
		}{
			{[]int{2, 3}, nil, false, comm.ErrArg},
			{[]int{1 << 32, 1 << 32}, nil, false, comm.ErrArg},
			{[]int{2, 2}, []bool{true}, false, comm.ErrArg},
			{[]int{9, 0}, nil, false, comm.ErrDims},
			{[]int{-2, -2}, nil, false, comm.ErrDims},
			{[]int{4, 1}, nil, false, comm.ErrMismatch},
			{[]int{2, 2}, []bool{false, true}, false, comm.ErrMismatch},
			{[]int{2, 2}, nil, true, comm.ErrMismatch},
		} {
			if world.Rank() != 2 {
				test.dims, test.periodic, test.reorder = []int{2, 2}, nil, false
			}
			cart, err := check.Must(world.Dup()).CreateCart(test.dims, test.periodic, test.reorder)
			check.Is(t, err, test.class, "CreateCart")
			check.Equal(t, cart, nil)
		}

		// A bad argument that all ranks pass spoils nothing.
		check.Is(t, check.Err(world.CreateCart([]int{5}, nil, false)), comm.ErrArg, "[5]", "4 ranks")
		cart := check.Must(world.CreateCart([]int{2, 2}, nil, false))
		check.Is(t, check.Err(cart.Sub(true)), comm.ErrArg)
		check.Is(t, check.Err(cart.Sub(true, world.Rank() == 1)), comm.ErrMismatch)
	})
}
