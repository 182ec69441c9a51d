package transport

import (
	"math"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Tally, if a test sets it, is told of the lines and the bytes of data that this rank reads from a member.
var Tally func(from, lines, bytes int)

// Peek returns a part of an item that a member writes to a lane, once it is there.
// It stays valid until a Release or a Peek goes past that item.
func (t *Transport) Peek(l Lane, from, item int, p Part) (data []byte, ok bool) {
	if t.peers[from].remote != nil {
		return t.peekRemote(l, from, item, p)
	}
	s := t.slotWith(l, from, item)
	if s == nil {
		return nil, false
	}
	if Tally != nil {
		Tally(from, 1+min(int(s.depth), 1)*((p.At%LineSize+p.N+LineSize-1)/LineSize), p.N)
	}
	if s.depth == 0 {
		return s.payload[p.At:][:p.N], true
	}
	d := segment.View[descriptor](s.payload[:])
	if d.exposed {
		return t.readExposed(from, d.ref+segment.Ref(p.Origin), p.N)
	}
	return t.resolve(from, d.ref+segment.Ref(int(uint32(item)%s.depth)*int(s.stride)+p.At), p.N)
}

// PeekCell is Peek of one cell of an item from OpenCells. A message brings only the bytes that are in use.
func (t *Transport) PeekCell(from, item, cell int) (data []byte, ok bool) {
	if t.peers[from].remote != nil {
		head, body := t.receivedItem(First, from, item, cell)
		return body, head != nil
	}
	s := t.slotWith(First, from, item)
	if s == nil {
		return nil, false
	}
	size := int(segment.View[descriptor](s.payload[:]).cell)
	return t.Peek(First, from, item, Part{At: cell * size, N: size})
}

// PeekLength returns the length in a member's header, once its first item is there.
func (t *Transport) PeekLength(from int) (length int, ok bool) {
	if t.peers[from].remote != nil {
		if head, _ := t.receivedItem(First, from, 0, anyCell); head != nil {
			return int(head.header.Length), true
		}
	} else if s := t.slotWith(First, from, 0); s != nil {
		return int(s.header.Length), true
	}
	return 0, false
}

// AllItems is a count of items that no call reaches.
const AllItems = math.MaxInt32

// Release tells all writers of a lane that this member has finished with their first n items, so that they can reuse the room.
// The end of the call releases all.
func (t *Transport) Release(l Lane, n int) {
	t.table.released[l].Store(stamp(t.number, n))
	t.arena.wakeWatchers()
}

// slotWith returns a member's slot once it has the item and a header that agrees, and nil until then.
func (t *Transport) slotWith(l Lane, from, item int) *slot {
	table := t.tableOf(from)
	if table == nil {
		return nil
	}
	s := table.slot(l, t.number)
	if countIn(t.number, s.stamp.Load()) <= item && (!t.careful || !t.awaitItem(from, s, item)) {
		return nil
	}
	if s.header != t.header && !t.agree(from, s.header) {
		return nil
	}
	t.peers[from].finished = t.number - 1
	t.moves++
	return s
}

func (t *Transport) resolve(from int, ref segment.Ref, n int) (data []byte, ok bool) {
	if n == 0 {
		return nil, true
	}
	data, err := t.arena.segment.Resolve(t.peers[from].Local, ref, n)
	if err != nil {
		t.fail(sentinel.Undefined, err)
	}
	return data, err == nil
}
