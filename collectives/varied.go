package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
)

// Gatherv puts the src of rank r in the root's dst[r], which has just that length.
func Gatherv[T any](c *comm.Comm, dst [][]T, src []T, root int) error {
	return run(c, "Gatherv", withParts(movement(new(coll.Call), coll.Gatherv, nil, src, root), dst, nil))
}

// Igatherv starts a [Gatherv].
func Igatherv[T any](c *comm.Comm, dst [][]T, src []T, root int) comm.Request {
	return start(c, "Igatherv", withParts(movement(new(coll.Call), coll.Gatherv, nil, src, root), dst, nil))
}

// Scatterv puts the root's src[r] in the dst of rank r, which has just that length.
func Scatterv[T any](c *comm.Comm, dst []T, src [][]T, root int) error {
	return run(c, "Scatterv", withParts(movement(new(coll.Call), coll.Scatterv, dst, nil, root), nil, src))
}

// Iscatterv starts a [Scatterv].
func Iscatterv[T any](c *comm.Comm, dst []T, src [][]T, root int) comm.Request {
	return start(c, "Iscatterv", withParts(movement(new(coll.Call), coll.Scatterv, dst, nil, root), nil, src))
}

// Allgatherv is [Gatherv] to every rank.
func Allgatherv[T any](c *comm.Comm, dst [][]T, src []T) error {
	return run(c, "Allgatherv", withParts(movement(new(coll.Call), coll.Allgatherv, nil, src, 0), dst, nil))
}

// Iallgatherv starts an [Allgatherv].
func Iallgatherv[T any](c *comm.Comm, dst [][]T, src []T) comm.Request {
	return start(c, "Iallgatherv", withParts(movement(new(coll.Call), coll.Allgatherv, nil, src, 0), dst, nil))
}

// Alltoallv puts src[j] of rank i in dst[i] of rank j, which has just that length.
func Alltoallv[T any](c *comm.Comm, dst, src [][]T) error {
	return run(c, "Alltoallv", withParts(movement(new(coll.Call), coll.Alltoallv, []T(nil), nil, 0), dst, src))
}

// Ialltoallv starts an [Alltoallv].
func Ialltoallv[T any](c *comm.Comm, dst, src [][]T) comm.Request {
	return start(c, "Ialltoallv", withParts(movement(new(coll.Call), coll.Alltoallv, []T(nil), nil, 0), dst, src))
}
