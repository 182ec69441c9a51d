package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
)

// Bcast copies the root's buf into that of every other rank.
func Bcast[T any](c *comm.Comm, buf []T, root int) error {
	return run(c, "Bcast", movement(new(coll.Call), coll.Bcast, buf, buf, root))
}

// Ibcast starts a [Bcast].
func Ibcast[T any](c *comm.Comm, buf []T, root int) comm.Request {
	return start(c, "Ibcast", movement(new(coll.Call), coll.Bcast, buf, buf, root))
}

// Gather lays every rank's src end to end in the root's dst, in rank order.
// In place, the root's src is its own block of dst.
func Gather[T any](c *comm.Comm, dst, src []T, root int) error {
	return run(c, "Gather", movement(new(coll.Call), coll.Gather, dst, src, root))
}

// Igather starts a [Gather].
func Igather[T any](c *comm.Comm, dst, src []T, root int) comm.Request {
	return start(c, "Igather", movement(new(coll.Call), coll.Gather, dst, src, root))
}

// Scatter cuts the root's src into equal blocks, and puts block r in the dst of rank r.
// In place, the root's dst is its own block of src.
func Scatter[T any](c *comm.Comm, dst, src []T, root int) error {
	return run(c, "Scatter", movement(new(coll.Call), coll.Scatter, dst, src, root))
}

// Iscatter starts a [Scatter].
func Iscatter[T any](c *comm.Comm, dst, src []T, root int) comm.Request {
	return start(c, "Iscatter", movement(new(coll.Call), coll.Scatter, dst, src, root))
}

// Allgather is [Gather] to every rank.
func Allgather[T any](c *comm.Comm, dst, src []T) error {
	return run(c, "Allgather", movement(new(coll.Call), coll.Allgather, dst, src, 0))
}

// Iallgather starts an [Allgather].
func Iallgather[T any](c *comm.Comm, dst, src []T) comm.Request {
	return start(c, "Iallgather", movement(new(coll.Call), coll.Allgather, dst, src, 0))
}

// Alltoall cuts dst and src into equal blocks. Block j of rank i's src becomes block i of rank j's dst.
func Alltoall[T any](c *comm.Comm, dst, src []T) error {
	return run(c, "Alltoall", movement(new(coll.Call), coll.Alltoall, dst, src, 0))
}

// Ialltoall starts an [Alltoall].
func Ialltoall[T any](c *comm.Comm, dst, src []T) comm.Request {
	return start(c, "Ialltoall", movement(new(coll.Call), coll.Alltoall, dst, src, 0))
}
