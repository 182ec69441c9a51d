package construct

import (
	"errors"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// Disconnect frees c once every member's sends on it are done. A member that is gone counts as done.
func Disconnect(c *engine.Comm) *fault.Failure {
	const op = "Disconnect"
	failure := c.Usable(op)
	if failure == nil && c.IsPermanent() {
		return c.Failure(op, fault.New(fault.Comm, "the world and Self cannot be disconnected"))
	}
	if failure == nil {
		c.AwaitSends()
		failure = c.Collective(op, &coll.Call{Kind: coll.Barrier, Mode: coll.Creating, Type: elem.Byte})
		c.AwaitMatchedReceives()
	}
	if c.Free() == nil && failure != nil && (errors.Is(failure.Err, fault.PeerGone) || errors.Is(failure.Err, fault.Canceled)) {
		return nil
	}
	return failure
}
