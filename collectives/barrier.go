package collectives

import (
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
)

// Barrier returns once every rank has called it.
func Barrier(c *comm.Comm) error {
	return run(c, "Barrier", &coll.Call{Kind: coll.Barrier, Type: elem.Byte})
}

// Ibarrier starts a [Barrier].
func Ibarrier(c *comm.Comm) comm.Request {
	return start(c, "Ibarrier", &coll.Call{Kind: coll.Barrier, Type: elem.Byte})
}
