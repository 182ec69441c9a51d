package coll

import (
	"math"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Tally, if a test sets it, is told of the lines and the bytes of data that this rank reads from a member.
var Tally func(from, lines, bytes int)

// peek returns a part of an item that a member writes to a lane, once it is there.
// It stays valid until the next call of took or peek that goes past it.
func (t *Team) peek(l lane, from, item int, p part) (data []byte, ok bool) {
	if t.members[from].mirror != nil {
		return t.peekMirror(l, from, item, p)
	}
	s := t.slotWith(l, from, item)
	if s == nil {
		return nil, false
	}
	if Tally != nil {
		Tally(from, 1+min(int(s.depth), 1)*((p.at%lineSize+p.n+lineSize-1)/lineSize), p.n)
	}
	if s.depth == 0 {
		return s.payload[p.at:][:p.n], true
	}
	w := segment.View[whereabouts](s.payload[:])
	if w.lent {
		return t.borrow(from, w.ref+segment.Ref(p.origin), p.n)
	}
	return t.resolve(from, w.ref+segment.Ref(int(uint32(item)%s.depth)*int(s.stride)+p.at), p.n)
}

// peekCell is peek of one of the equal cells that a member has cut its items into. A message brings only the bytes in use.
func (t *Team) peekCell(from, item, cell int) (data []byte, ok bool) {
	if t.members[from].mirror != nil {
		n, body := t.heard(first, from, item, cell)
		return body, n != nil
	}
	s := t.slotWith(first, from, item)
	if s == nil {
		return nil, false
	}
	size := int(segment.View[whereabouts](s.payload[:]).cell)
	return t.peek(first, from, item, part{at: cell * size, n: size})
}

// peekLength returns the length in a member's header, once its first item is there.
func (t *Team) peekLength(from int) (length int, ok bool) {
	if t.members[from].mirror != nil {
		if n, _ := t.heard(first, from, 0, anyCell); n != nil {
			return int(n.header.length), true
		}
	} else if s := t.slotWith(first, from, 0); s != nil {
		return int(s.header.length), true
	}
	return 0, false
}

// slotWith returns a member's slot once it has the item and a header that agrees, and nil until then.
func (t *Team) slotWith(l lane, from, item int) *slot {
	b := t.boardOf(from)
	if b == nil {
		return nil
	}
	s := b.slot(l, t.number)
	if countIn(t.number, s.stamp.Load()) <= item && (!t.careful || !t.awaitItem(from, s, item)) {
		return nil
	}
	if s.header != t.header && !t.agree(from, s.header) {
		return nil
	}
	t.members[from].finished = t.number - 1
	t.moves++
	return s
}

func (t *Team) resolve(from int, ref segment.Ref, n int) (data []byte, ok bool) {
	if n == 0 {
		return nil, true
	}
	data, err := t.host.segment.Resolve(t.members[from].Local, ref, n)
	if err != nil {
		t.fail(sentinel.Undefined, err)
	}
	return data, err == nil
}

// all is a count of items that no call reaches.
const all = math.MaxInt32

// took tells the writers of a lane that this member has finished with their first n items.
// The last item of a call needs no such word.
func (t *Team) took(l lane, n int) {
	t.board.taken[l].Store(stamp(t.number, n))
	t.host.changed()
}

// agree fails the call unless a member's header fits this one's.
func (t *Team) agree(other int, theirs header) bool {
	if t.header.agrees(theirs, t.uniform()) {
		return true
	}
	t.disagree(other, "%s is in %v, and %s in %v", t.Who(t.rank), t.header, t.Who(other), theirs)
	return false
}

// fits fails the call unless a member gives as many bytes as this one takes from it.
func (t *Team) fits(other, gives, takes int) bool {
	if code := t.header.code; gives != takes {
		t.disagree(other, "in %s, %s gives %s, and %s takes %s",
			kinds[t.header.kind].name, t.Who(other), code.Amount(gives), t.Who(t.rank), code.Amount(takes))
	}
	return gives == takes
}

func (t *Team) disagree(other int, format string, args ...any) {
	t.fail(other, fault.New(fault.Mismatch, "ranks disagree on collective number %d: "+format, append([]any{t.number}, args...)...))
}
