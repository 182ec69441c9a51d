package coll

// An intake goes through a member's sources in turn, an item at a time, so that one count of taken items serves them all.
type intake struct {
	item, next int
	more       bool // a source before next has a further item
}

// pull reads what has come of the current item, and reports whether it has finished that. read takes the item of
// source i, and says whether that source has more. A member that stays in the call tells its sources even of the last.
func (in *intake) pull(t *Team, l lane, sources int, stays bool, read func(i int) (more, ok bool)) bool {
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
		in.item = all
	}
	if stays || !in.done() {
		t.took(l, in.item)
	}
	return true
}

func (in *intake) done() bool { return in.item == all }
