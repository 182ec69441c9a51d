package comm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestDimsCreateBalances(t *testing.T) {
	for size, want := range map[int][]int{
		1: {}, 6: {3, 2}, 7: {7, 1}, 25: {5, 5}, 72: {9, 8}, 180: {15, 12}, 432: {9, 8, 6}, 108: {4, 3, 3, 3},
		5040: {21, 16, 15}, 6240: {26, 16, 15}, 1e9: {1000, 1000, 1000}, 12: {3, 2, 2, 1, 1}, math.MaxInt32: {math.MaxInt32, 1},
	} {
		dims := make([]int, len(want))
		check.OK(t, comm.DimsCreate(size, dims))
		check.Equal(t, dims, want)
	}
}

func TestDimsCreateFillsOnlyZeros(t *testing.T) {
	for _, dims := range [][]int{{0, 3, 0}, {2, 3, 0}, {0, 0, 1}, {2, 3, 1}} {
		want := []int{2, 3, 1}
		if dims[1] == 0 {
			want = []int{3, 2, 1}
		}
		check.OK(t, comm.DimsCreate(6, dims))
		check.Equal(t, dims, want)
	}
}

func TestDimsCreateRefusesAndChangesNothing(t *testing.T) {
	for size, dims := range map[int][]int{
		7: {0, 3, 0}, 6: {0, -1}, 0: {0}, -4: {0}, 2: {}, 8: {2, 2}, 4: {1 << 32, 1 << 32, 0}, math.MaxInt: {0, 0},
	} {
		got := slices.Clone(dims)
		check.Is(t, comm.DimsCreate(size, got), comm.ErrDims, "DimsCreate")
		check.Equal(t, got, dims)
	}
}
