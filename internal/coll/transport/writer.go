package transport

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A writer is the writing end of a lane. Its items lie in the slot itself, or take
// turns in a staging buffer, or are parts of a buffer that is exposed (zerocopy.go).
//
// Invariant: released <= published <= released+depth.
type writer struct {
	readers             []int32 // may include this member, which is skipped
	mem                 []byte
	descriptor          descriptor
	stride, depth       int
	place               int // published % depth
	published, released int
	announced           bool // the slot has this call's header
}

// A Part is the bytes of an item that one reader needs.
type Part struct {
	At, N  int
	Origin int // where they lie in the writer's own buffer, in case it exposes that
}

func (t *Transport) resetWriter(l Lane, readers []int32) *writer {
	w := &t.writers[l]
	w.readers, t.uses[t.number%slotCount].readers[l] = readers, readers
	w.place, w.published, w.released, w.descriptor = 0, 0, 0, descriptor{}
	return w
}

// Open prepares a lane for a number of items of at most size bytes each. It may be called only before the first step.
func (t *Transport) Open(l Lane, readers []int32, size, items int) {
	w := t.resetWriter(l, readers)
	if items == 1 && size <= InlineSize {
		w.mem, w.stride, w.depth = t.slot(l).payload[:], InlineSize, 1
		return
	}
	w.stride = (max(size, 1) + LineSize - 1) &^ (LineSize - 1)
	w.depth = min(items, max(t.arena.limits.Staging/w.stride, 2))
	// To ask a reader costs a cache miss on each side, so small buffers wait until one question settles many.
	if t.staged >= t.arena.limits.Unreclaimed {
		t.reclaim(askReaders)
	} else {
		t.reclaim(askNobody)
	}
	staging, err := t.arena.newStaging(t, w.stride*w.depth)
	if err != nil {
		t.fail(sentinel.Undefined, err)
	}
	t.uses[t.number%slotCount].staging[l], w.mem, w.descriptor.ref = staging, staging.Mem, staging.Ref
}

// OpenCells opens the first lane for items that have a cell of whole lines for each reader. See PeekCell.
func (t *Transport) OpenCells(readers []int32, cell, items int) {
	t.Open(First, readers, cell*len(readers), items)
	t.writers[First].descriptor.cell = uint32(cell)
}

// Send publishes data as the next item, and reports false if there is no room yet.
func (t *Transport) Send(l Lane, data []byte) bool {
	room, ok := t.ReserveAt(l, data, len(data))
	if ok {
		t.Fill(room, data)
		t.Publish(l, len(data), nil)
	}
	return ok
}

// Reserve returns room for the next item, or nil while a reader still needs what is there.
func (t *Transport) Reserve(l Lane) []byte {
	w := &t.writers[l]
	if w.published-w.released >= w.depth && !t.allHaveReleased(l, w.published-w.depth+1) || t.remote != nil && !t.haveCredit(l) {
		return nil
	}
	return w.mem[w.place*w.stride:][:w.stride]
}

// ReserveAt is Reserve of n bytes, on a lane from OpenOn. If that has exposed the buffer, the room is home: the item's place there.
func (t *Transport) ReserveAt(l Lane, home []byte, n int) (room []byte, ok bool) {
	if t.writers[l].descriptor.exposed {
		return home, true
	}
	if room := t.Reserve(l); room != nil {
		return room[:n], true
	}
	return nil, false
}

// Fill copies src into reserved room, unless it is there already, in the way that is fastest for these readers.
func (t *Transport) Fill(room, src []byte) {
	if elem.Offset(room, src) != 0 {
		t.handover.Copy(room, src)
	}
}

// ReadersAreFar reports whether Fill has found it best to bypass the cache.
func (t *Transport) ReadersAreFar() bool { return t.handover.Streams() }

// Publish hands the readers the item in the last reservation, which is n bytes long.
// Unless parts is nil, reader i needs only parts[i], and a message to it carries no more.
func (t *Transport) Publish(l Lane, n int, parts []Part) {
	w, s := &t.writers[l], t.slot(l)
	if w.published == 0 {
		if !w.announced {
			s.header, w.announced = t.header, true
		}
		s.stride, s.depth = uint32(w.stride), 0
		if w.descriptor.ref != 0 {
			s.depth, *segment.View[descriptor](s.payload[:]) = uint32(w.depth), w.descriptor
		}
	}
	// Pairs with the load in slotWith.
	s.stamp.Store(stamp(t.number, w.published+1))
	t.arena.wakeWatchers()
	if t.remote != nil {
		t.sendItem(l, w.mem[w.place*w.stride:][:n], parts)
	}
	w.published++
	if w.place++; w.place == w.depth {
		w.place = 0
	}
	t.moves++
}

// announce shows the call's header although there is no item yet, for a waiter to compare with its own.
func (t *Transport) announce() {
	s := t.slot(First)
	s.header, t.writers[First].announced = t.header, true
	s.stamp.Store(stamp(t.number, 0))
	t.arena.wakeWatchers()
}

// allHaveReleased reports whether every reader with a table has finished with the first n items.
func (t *Transport) allHaveReleased(l Lane, n int) bool {
	w := &t.writers[l]
	least := w.published
	for _, r := range w.readers {
		if int(r) == t.rank || t.peers[r].remote != nil {
			continue
		}
		released := t.releasedBy(int(r), l)
		if released < n && !t.await(int(r), t.number, func() bool { released = t.releasedBy(int(r), l); return released >= n }) {
			return false
		}
		least = min(least, released)
	}
	w.released = least
	return true
}

func (t *Transport) releasedBy(r int, l Lane) int {
	if t.hasFinished(r, t.number) {
		return AllItems
	}
	if t.err != nil {
		return 0
	}
	return countIn(t.number, t.peers[r].table.released[l].Load())
}
