package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
)

// NeighborAllgather gives src to each of the rank's neighbours in c's topology, and puts what
// neighbour i gives in dst[i]. Neighbours are ordered as for [NeighborAlltoall].
func NeighborAllgather[T any](c *comm.Comm, dst [][]T, src []T) error {
	return run(c, "NeighborAllgather", withParts(movement(new(coll.Call), coll.NeighborAllgather, nil, src, 0), dst, nil))
}

// IneighborAllgather starts a [NeighborAllgather].
func IneighborAllgather[T any](c *comm.Comm, dst [][]T, src []T) comm.Request {
	return start(c, "IneighborAllgather", withParts(movement(new(coll.Call), coll.NeighborAllgather, nil, src, 0), dst, nil))
}

// NeighborAlltoall gives src[i] to neighbour i, and puts what it gives in dst[i]. It has no in-place form.
//
// A grid has two neighbours for each dimension, the minus side first; what goes out on one side arrives on the
// other, and the slices for [comm.ProcNull] are left alone. A graph has them in the order of its edges:
// in a distributed one, src follows the edges out and dst the edges in.
func NeighborAlltoall[T any](c *comm.Comm, dst, src [][]T) error {
	return run(c, "NeighborAlltoall", withParts(movement(new(coll.Call), coll.NeighborAlltoall, []T(nil), nil, 0), dst, src))
}

// IneighborAlltoall starts a [NeighborAlltoall].
func IneighborAlltoall[T any](c *comm.Comm, dst, src [][]T) comm.Request {
	return start(c, "IneighborAlltoall", withParts(movement(new(coll.Call), coll.NeighborAlltoall, []T(nil), nil, 0), dst, src))
}
