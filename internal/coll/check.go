package coll

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// Check returns what is wrong with this member's arguments, if anything.
func (t *Team) Check(c *Call) error {
	if c.Type.Err != nil {
		return c.Type.Err
	}
	if c.Op == nil && kinds[c.Kind].reduces {
		return fault.New(fault.Arg, "the operator is nil")
	}
	if c.Kind == Barrier || c.Kind == Exscan && t.rank == 0 {
		return nil
	}
	if len(c.Dst) != len(c.Src) {
		return fault.New(fault.Count, "the destination has %d elements, and the source %d", len(c.Dst)/c.Type.Size, len(c.Src)/c.Type.Size)
	}
	if elem.Overlap(c.Dst, c.Src) && !elem.Same(c.Dst, c.Src) {
		return fault.New(fault.Buffer, "the destination and the source overlap, but are not the same slice")
	}
	return nil
}
