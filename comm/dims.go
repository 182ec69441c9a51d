package comm

import "github.com/shmpi/shmpi/internal/topo"

// DimsCreate replaces the zeros in dims so that the grid has size ranks, from 1 to 1<<31-1.
// The new entries come largest first, and the gap between the largest and the smallest is
// as small as can be: 72 ranks in two dimensions are 9×8.
//
// It is local, and works before [Init]. If no such grid exists, it returns [ErrDims] and leaves dims alone.
func DimsCreate(size int, dims []int) error {
	return localError("DimsCreate", topo.FillDims(size, dims))
}
