package coll

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
)

// peek returns a part of an item that a member writes to a lane, once it is there.
// It stays valid until the next call of took or peek that goes past it.
func (t *Team) peek(l lane, from, item int, p part) (data []byte, ok bool) {
	m := &t.members[from]
	if m.board == nil {
		if m.mirror != nil {
			return t.peekMirror(l, from, item, p.n)
		}
		if t.boardOf(from) == nil {
			return nil, false
		}
	}
	s := &m.board.slots[l][t.number%slotCount]
	if countIn(t.number, s.stamp.Load()) <= item && (!t.careful || !t.awaitItem(from, s, item)) {
		return nil, false
	}
	if s.header != t.header && !t.agree(from, s.header) {
		return nil, false
	}
	m.finished = t.number - 1
	t.moves++
	if s.depth == 0 {
		return s.payload[p.at:][:p.n], true
	}
	at := int(uint32(item)%s.depth)*int(s.stride) + p.at
	data, err := t.host.segment.Resolve(m.Local, *segment.View[segment.Ref](s.payload[:])+segment.Ref(at), p.n)
	if err != nil {
		t.fail(fault.Undefined, err)
	}
	return data, err == nil
}

// took tells the writers of a lane that this member has finished with their first n items.
// The last item of a call needs no such word.
func (t *Team) took(l lane, n int) {
	t.board.taken[l].Store(stamp(t.number, n))
	t.host.changed()
}

// agree fails the call unless a member's header fits this one's.
func (t *Team) agree(other int, theirs header) bool {
	if t.header.agrees(theirs) {
		return true
	}
	t.fail(other, fault.New(fault.Mismatch, "ranks disagree on collective number %d: rank %d is in %v, and rank %d in %v",
		t.number, t.rank, t.header, other, theirs))
	return false
}
