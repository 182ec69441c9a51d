package coll

import "github.com/shmpi/shmpi/internal/coll/transport"

// An intake reads the same item from each of a member's sources in turn, so that one Release serves them all.
type intake struct {
	item, next int
	more       bool // a source before next has a further item
}

// take reads what has come of the current item, and reports whether it has finished that. read takes the item of source i,
// and says whether that source has more. A member that stays in the call, to write, must release even the last item.
func (in *intake) take(t *transport.Transport, l transport.Lane, sources int, stays bool, read func(i int) (more, ok bool)) bool {
	if in.done() {
		return false
	}
	for ; in.next < sources; in.next++ {
		more, ok := read(in.next)
		if !ok {
			return false
		}
		in.more = in.more || more
	}
	if in.more {
		*in = intake{item: in.item + 1}
	} else {
		in.item = transport.AllItems
	}
	if stays || !in.done() {
		t.Release(l, in.item)
	}
	return true
}

func (in *intake) done() bool { return in.item == transport.AllItems }
