package coll

// Where ranks take turns on a CPU, a waiter gives it up at once. That is wasted when everyone who
// could use the CPU is waiting too: the turn goes right round before this member sees its result.

// pollsPerTurn is about how many polls fit in the time that a CPU takes to pass from one rank to the next.
const pollsPerTurn = 128

// findMates notes whether any member is crowded, and which take turns with this one.
func (t *Team) findMates() {
	me := &t.members[t.rank]
	for r, m := range t.members {
		t.crowded = t.crowded || m.Crowded
		if me.Crowded && me.Core >= 0 && m.Core == me.Core && r != t.rank {
			t.mates = append(t.mates, int32(r))
		}
	}
}

// lastOfMates reports whether all who take turns with this member have posted in the current hop, which none leaves without the rest.
func (t *Team) lastOfMates(c *Call) bool {
	if len(t.mates) == 0 || kinds[c.Kind].flow != amongAll {
		return false
	}
	for _, r := range t.mates {
		if b := t.members[r].board; b == nil || b.slot(first, t.number).stamp.Load() != stamp(t.number, 1) {
			return false
		}
	}
	return true
}
