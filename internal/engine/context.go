package engine

import "iter"

// contexts finds the communicator that a frame is for.
//
// Each rank names a communicator for itself, and tells the other members when they create it, so nothing has to
// be agreed. A context is an index into the table, below a count that tells a frame for a freed communicator
// from one for the next user of its index.
type contexts struct {
	table []*Comm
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
	cs.table[index], c.context = c, cs.made<<contextIndexBits|uint64(index)
}

// find returns nil if the communicator has been freed.
func (cs *contexts) find(context uint64) *Comm {
	if index := context % (1 << contextIndexBits); index < uint64(len(cs.table)) {
		if c := cs.table[index]; c != nil && c.context == context {
			return c
		}
	}
	return nil
}

func (cs *contexts) all() iter.Seq[*Comm] {
	return func(yield func(*Comm) bool) {
		for _, c := range cs.table {
			if c != nil && !yield(c) {
				return
			}
		}
	}
}
