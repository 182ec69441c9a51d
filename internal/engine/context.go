package engine

import (
	"iter"
	"slices"
)

// contexts finds the communicator that a frame is for.
//
// Each rank names a communicator for itself, and tells the other members when they create it, so nothing has to
// be agreed. A context is an index into the table, below a count that tells a frame for a freed communicator
// from one for the next user of its index.
type contexts struct {
	table []*Comm
	alive []*Comm // those of the table, without its gaps
	free  []uint32
	made  uint64
}

const contextIndexBits = 24

func (cs *contexts) add(c *Comm) {
	index := uint32(len(cs.table))
	if n := len(cs.free); n > 0 {
		index, cs.free = cs.free[n-1], cs.free[:n-1]
	} else {
		cs.table = append(cs.table, nil)
	}
	cs.made++
	c.place, cs.alive = len(cs.alive), append(cs.alive, c)
	cs.table[index], c.context = c, cs.made<<contextIndexBits|uint64(index)
}

func (cs *contexts) remove(c *Comm) {
	index := uint32(c.context % (1 << contextIndexBits))
	cs.table[index], cs.free = nil, append(cs.free, index)
	last := len(cs.alive) - 1
	cs.alive[c.place], cs.alive[last].place = cs.alive[last], c.place
	cs.alive = slices.Delete(cs.alive, last, last+1)
}

// find returns nil if the communicator has been freed.
func (cs *contexts) find(context uint64) *Comm {
	index := context % (1 << contextIndexBits)
	if index >= uint64(len(cs.table)) || cs.table[index] == nil {
		return nil
	}
	switch c := cs.table[index]; context {
	case c.context:
		return c
	case c.context | shadowBit:
		return c.needShadow()
	default:
		return nil
	}
}

// all yields the shadows too.
func (cs *contexts) all() iter.Seq[*Comm] {
	return func(yield func(*Comm) bool) {
		for _, c := range cs.alive {
			if !yield(c) || c.shadow != nil && !yield(c.shadow) {
				return
			}
		}
	}
}

// shadowBit marks the context of a communicator's shadow: the same ranks, for messages that no user's receive may match.
const shadowBit = 1 << 63

// isShadow needs no lock.
func (c *Comm) isShadow() bool { return c.context&shadowBit != 0 }

// needShadow returns a shadow that can at least hold messages, which may come before c is open.
func (c *Comm) needShadow() *Comm {
	if c.shadow == nil {
		c.shadow = &Comm{engine: c.engine, context: c.context | shadowBit, revoked: c.revoked}
	}
	return c.shadow
}

// Shadow has the ranks of c, which is open, and is for the library's own messages.
func (c *Comm) Shadow() *Comm {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	s := c.needShadow()
	if s.members == nil {
		s.rank, s.members, s.usable, s.freed = c.rank, slices.Clone(c.members), c.usable, c.freed
		for i := range s.members {
			s.members[i].Context |= shadowBit
		}
	}
	return s
}
