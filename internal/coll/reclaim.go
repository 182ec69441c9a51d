package coll

import "github.com/shmpi/shmpi/internal/segment"

// A use is what a past call left for its readers, until they have all finished it.
type use struct {
	readers [lanes][]int32
	stages  [lanes]segment.Block
}

// reclaim takes back what past calls' readers have finished with. Unless told to look, it goes by what it already knows.
func (t *Team) reclaim(look bool) {
	for t.reclaimed < t.board.finished.Load() && t.reclaimNext(look, false) {
	}
}

func (t *Team) reclaimNext(look, wait bool) bool {
	call := t.reclaimed + 1
	u := &t.uses[call%slotCount]
	for l := range lanes {
		for i, r := range u.readers[l] {
			if m := &t.members[r]; m.finished >= call || m.mirror != nil || int(r) == t.rank {
				continue
			}
			if !look || !t.hasFinished(int(r), call) && (!wait || !t.awaitFinish(int(r), call)) {
				u.readers[l] = u.readers[l][i:]
				return false
			}
		}
		u.readers[l] = nil
		if u.stages[l].Mem != nil {
			t.host.unstage(t, &u.stages[l])
		}
	}
	t.reclaimed = call
	return true
}

func (t *Team) hasFinished(r int, call uint64) bool {
	b := t.boardOf(r)
	if b == nil {
		return false
	}
	if Tally != nil {
		Tally(r, 1, 0)
	}
	t.members[r].finished = b.finished.Load()
	return t.members[r].finished >= call
}
