package transport

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
)

// A buffer that lies in shared memory needs no staging: its owner exposes it, and readers take their
// parts straight from it. The price is that the owner's call lasts until they have.
type zeroCopy struct {
	exposed [lanes]bool // this member's buffers
	owners  []int       // the members whose exposed buffers this one has read
	ending  bool        // the algorithm has finished
}

// Locate returns the Ref of buf if it is worth exposing, and 0 otherwise.
func (t *Transport) Locate(buf []byte) segment.Ref {
	if len(buf) < t.arena.limits.LeastZeroCopy || t.remote != nil {
		return 0
	}
	return t.arena.segment.Locate(t.arena.rank, buf)
}

// OpenOn is Open for items that are parts of home, which is exposed if it can be.
// Readers may then take them from there until the call ends, so home must not change before that.
func (t *Transport) OpenOn(l Lane, readers []int32, home []byte, size, items int) {
	ref := t.Locate(home)
	if ref == 0 {
		t.Open(l, readers, size, items)
		return
	}
	w := t.resetWriter(l, readers)
	w.descriptor, w.depth, t.exposed[l] = descriptor{ref: ref, exposed: true}, AllItems, true
}

// Expose is for an algorithm that sends the readers of its first lane a Ref from Locate. The call then waits for them.
func (t *Transport) Expose() { t.exposed[First] = true }

// ReadExposed returns the n bytes at a Ref that a member has sent.
func (t *Transport) ReadExposed(from int, ref segment.Ref, n int) (data []byte, ok bool) {
	if t.remote != nil {
		t.Reject(from)
		return nil, false
	}
	return t.readExposed(from, ref, n)
}

func (t *Transport) readExposed(from int, ref segment.Ref, n int) (data []byte, ok bool) {
	if p := &t.peers[from]; p.exposedIn != t.number {
		p.exposedIn, t.owners = t.number, append(t.owners, from)
	}
	return t.resolve(from, ref, n)
}

// Forward is Publish of an item that is made of other members' data, which must not be passed on if it was read too late.
func (t *Transport) Forward(l Lane, n int) {
	if len(t.owners) == 0 || t.readsWereValid() {
		t.Publish(l, n, nil)
	}
}

// readsWereValid fails the call unless each buffer that this member has read so far was
// still exposed at the time. An owner whose call fails has its buffer back at once.
func (t *Transport) readsWereValid() bool {
	simd.Fence() // keeps our reads before the loads below
	for _, r := range t.owners {
		table := t.peers[r].table
		if state(table.state.Load()) == working {
			continue
		}
		if shown := table.report(t.number); shown.finished < t.number {
			t.failIfPast(r, t.number, &shown, t.wire.Gone(r))
			t.fail(r, fault.New(fault.Mismatch, "%s left the collective unfinished", t.judge.Who(r)))
			return false
		}
	}
	return true
}

func (t *Transport) usesZeroCopy() bool { return len(t.owners) > 0 || t.exposed != [lanes]bool{} }

// endZeroCopy gives the owners their buffers back, and reports whether this member has its own back.
func (t *Transport) endZeroCopy() bool {
	if !t.ending {
		t.Release(First, AllItems)
		t.Release(Second, AllItems)
		t.readsWereValid()
		t.owners, t.ending = t.owners[:0], true
	}
	for l := range lanes {
		// Not the number published: a reader goes on with an exposed buffer after it has released the item with its Ref.
		if t.exposed[l] && !t.allHaveReleased(l, AllItems) {
			return false
		}
		t.exposed[l] = false
	}
	t.ending = false
	return true
}
