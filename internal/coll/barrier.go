package coll

// In a flatBarrier every member stamps its slot, and reads all the others'.
//
// Cost: one hop, and p-1 lines read by each member.
type flatBarrier struct {
	arrived bool
	next    int // the first member not yet seen
}

func (b *flatBarrier) start(t *Team) algorithm {
	*b = flatBarrier{}
	t.open(first, t.everyone, 0, 1)
	return b
}

func (b *flatBarrier) step(t *Team) bool {
	if !b.arrived {
		if t.reserve(first) == nil {
			return false
		}
		t.publish(first, 0)
		b.arrived = true
	}
	for ; b.next < len(t.members); b.next++ {
		if b.next == t.rank {
			continue
		}
		if _, ok := t.peek(first, b.next, 0, part{}); !ok {
			return false
		}
	}
	return true
}
