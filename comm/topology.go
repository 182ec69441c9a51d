package comm

import (
	"github.com/shmpi/shmpi/internal/topo"
)

// topologyOf returns c's topology, which must be of the kind that is named.
func topologyOf[T topo.Topology](c *Comm, op, kind string) (T, error) {
	t, ok := c.inner().Topology().(T)
	failure := c.inner().Usable(op)
	if failure == nil && !ok {
		failure = c.inner().Failure(op, topo.NotA(kind))
	}
	return t, opError(failure)
}

// queryError is the error, if any, of a local call on c.
func (c *Comm) queryError(op string, err error) error { return opError(c.inner().Failure(op, err)) }
