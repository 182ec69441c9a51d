package coll

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/kernel"
)

// A chain scans long vectors: the running prefix passes from each rank to the next, a piece at a time.
// The operator reads the prefix from the lower rank's stage and writes into this rank's, so no copy comes between.
//
// Cost: p-1 hops to fill the pipeline; each member combines one vector and copies one.
type chain struct {
	pieces pieces
	next   int
}

func (c *chain) start(t *Team) algorithm {
	c.pieces, c.next = t.cut(len(t.Call.Src), t.Call.Type.Size), 0
	if t.rank+1 < len(t.members) {
		t.open(first, t.everyone[t.rank+1:][:1], c.pieces.size, c.pieces.count)
	}
	return c
}

func (c *chain) step(t *Team) bool {
	for ; c.next < c.pieces.count; c.next++ {
		var prefix, out []byte
		src := c.pieces.of(t.Call.Src, c.next)
		if t.rank+1 < len(t.members) {
			if out = t.reserve(first); out == nil {
				return false
			}
			out = out[:len(src)]
		}
		if t.rank > 0 {
			var ok bool
			if prefix, ok = t.peek(first, t.rank-1, c.next, part{0, len(src)}); !ok {
				return false
			}
		}
		c.link(t, out, prefix, src)
		if t.rank > 0 && c.next+1 < c.pieces.count {
			t.took(first, c.next+1)
		}
	}
	return true
}

// link handles one piece. The first rank has no prefix, and the last no out.
func (c *chain) link(t *Team, out, prefix, src []byte) {
	result := src
	if out != nil {
		if prefix == nil {
			kernel.Copy(out, src)
		} else {
			t.Call.Op.Combine(out, prefix, src)
			result = out
		}
		t.publish(first, len(out))
	}
	if t.Call.Kind == Exscan {
		if prefix != nil {
			kernel.Copy(c.pieces.of(t.Call.Dst, c.next), prefix)
		}
	} else if dst := c.pieces.of(t.Call.Dst, c.next); out == nil && prefix != nil {
		t.Call.Op.Combine(dst, prefix, src)
	} else if !elem.Same(dst, result) {
		kernel.Copy(dst, result)
	}
}
