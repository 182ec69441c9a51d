package transport

import "github.com/shmpi/shmpi/internal/segment"

// A writer does not wait for its readers at the end of a call. So the call's slot and staging buffers stay in use, until
// a later call finds that the readers have finished.
type history struct {
	uses      [slotCount]use
	reclaimed uint64 // the last call whose readers have all finished it
	staged    int    // bytes in the staging buffers of uses
	holder    int    // 1 + the index in Arena.holders, or 0
}

// A use is what a past call left for its readers.
type use struct {
	readers [lanes][]int32
	staging [lanes]segment.Block
}

// An effort is how far a writer goes to learn that its readers have finished a call.
type effort uint8

const (
	askNobody    effort = iota // go by what is known already
	askReaders                 // read their tables, at a cache miss on each side
	awaitReaders               // and, in a careful step, find out whether they ever will
)

func (t *Transport) reclaim(e effort) {
	for t.reclaimed < t.table.finished.Load() && t.reclaimNext(e) {
	}
}

// reclaimNext takes back what the oldest call left, and reports false if a reader may still need it.
func (t *Transport) reclaimNext(e effort) bool {
	call := t.reclaimed + 1
	u := &t.uses[call%slotCount]
	for l := range lanes {
		for i, r := range u.readers[l] {
			if p := &t.peers[r]; p.finished >= call || p.remote != nil || int(r) == t.rank {
				continue
			}
			if e == askNobody || !t.hasFinished(int(r), call) && (e == askReaders || !t.awaitFinish(int(r), call)) {
				u.readers[l] = u.readers[l][i:]
				return false
			}
		}
		u.readers[l] = nil
		if u.staging[l].Mem != nil {
			t.arena.freeStaging(t, &u.staging[l])
		}
	}
	t.reclaimed = call
	return true
}

func (t *Transport) hasFinished(r int, call uint64) bool {
	table := t.tableOf(r)
	if table == nil {
		return false
	}
	if Tally != nil {
		Tally(r, 1, 0)
	}
	t.peers[r].finished = table.finished.Load()
	return t.peers[r].finished >= call
}
