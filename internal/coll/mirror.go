package coll

import (
	"errors"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/segment"
)

// A Wire is what a team needs of the engine.
type Wire interface {
	// Tell copies head and body into one message, which the member's team will Hear, in order.
	// A question makes Gone report an error if the member has freed the communicator.
	Tell(member int, question bool, head, body []byte)
	// Flushed reports whether all that was told has left this rank.
	Flushed() bool
	// Recycle takes back a message that was heard.
	Recycle(message []byte)
	// Gone returns an error once nothing more can come from a member. From the first call on, the rank is woken for that.
	Gone(member int) error
}

// A note starts every message between teams.
type note struct {
	subject   subject
	lane      uint8
	state     uint8
	announced uint8 // not a bool, which has invalid values
	count     uint32
	call      uint64
	finished  uint64
	header    header
	cell      int64 // the index of the reader, if the body is only its part, and otherwise anyCell
}

const (
	noteSize = 48
	anyCell  = -1
)

type subject uint8

const (
	anItem    subject = iota // count is its number, and the body is the reader's part of it
	aCredit                  // count more bytes may be sent on the lane
	aQuestion                // the sender waits for the receiver in this call
	aStanding                // the answer; the body is the reason, if there is one
)

// creditWindow bounds the bytes that one member can make another hold, for each lane.
const creditWindow = 1 << 20

// mostHeld bounds what a member holds even of one item, which comes once for each edge between the two.
const mostHeld = 64 * creditWindow

// cost counts an item's bookkeeping too, so that empty ones are bounded as well.
func cost(n int) int { return n + 1024 }

// A mirror is the local likeness of a member's board, which its messages keep up. With it the
// same algorithms, and the same checks for mismatch, serve members that share no memory.
type mirror struct {
	items [lanes][][]byte // whole messages, oldest first
	held  [lanes]int      // their cost
	spent [lanes]int      // of our credit with it
	owed  [lanes]int      // credit to return to it

	asked    uint64 // the last call that we asked about
	answered uint64 // the call that standing is about
	standing *standing

	question  uint64 // the call that it waits for us in, or 0
	headerOut bool   // it has been told our header for that call
}

// ErrGarbled reports a message that no team sends.
var ErrGarbled = errors.New("garbled collective message")

// Hear takes a message from a member.
func (t *Team) Hear(from int, message []byte) error {
	if t.closed {
		return nil
	}
	if from >= len(t.members) || t.members[from].mirror == nil || len(message) < noteSize {
		return ErrGarbled
	}
	m, n := t.members[from].mirror, segment.View[note](message)
	if lane(n.lane) >= lanes {
		return ErrGarbled
	}
	t.moves++
	switch n.subject {
	case anItem:
		if !m.admits(n) {
			return ErrGarbled
		}
		m.items[n.lane] = append(m.items[n.lane], message)
		m.held[n.lane] += cost(len(message) - noteSize)
		t.drop(from, lane(n.lane), t.board.finished.Load()+1, 0)
		return nil
	case aCredit:
		if int(n.count) > m.spent[n.lane] {
			return ErrGarbled
		}
		m.spent[n.lane] -= int(n.count)
	case aQuestion:
		m.question, m.headerOut = n.call, false
		t.answer(from)
	case aStanding:
		if m.answered = n.call; m.standing == nil {
			m.standing = new(standing)
		}
		*m.standing = standing{finished: n.finished, state: state(n.state), announced: n.announced != 0, header: n.header}
		copy(bytesOf(&m.standing.why), message[noteSize:])
	default:
		return ErrGarbled
	}
	t.wire.Recycle(message)
	return nil
}

// admits reports whether the member had credit left when it began to send an item.
func (m *mirror) admits(n *note) bool {
	items, held := m.items[n.lane], m.held[n.lane]
	if held < creditWindow {
		return true
	}
	last := segment.View[note](items[len(items)-1])
	return last.call == n.call && last.count == n.count && held < mostHeld
}

func (t *Team) tell(to int, n note, body []byte) {
	t.host.note[0] = n
	t.wire.Tell(to, n.subject == aQuestion, elem.Bytes(t.host.note[:]), body)
}

// drop lets go of a member's items that come before the given one of the given call.
func (t *Team) drop(from int, l lane, call uint64, item int) {
	m, dropped := t.members[from].mirror, 0
	for _, message := range m.items[l] {
		if n := segment.View[note](message); n.call > call || n.call == call && int(n.count) >= item {
			break
		}
		m.owed[l] += cost(len(message) - noteSize)
		m.held[l] -= cost(len(message) - noteSize)
		t.wire.Recycle(message)
		dropped++
	}
	m.items[l] = slices.Delete(m.items[l], 0, dropped)
	if m.owed[l] >= creditWindow/4 {
		t.tell(from, note{subject: aCredit, lane: uint8(l), count: uint32(m.owed[l])}, nil)
		m.owed[l] = 0
	}
}

// heard returns the message that brings a cell of a member's item, once it is there with a header that agrees.
func (t *Team) heard(l lane, from, item, cell int) (n *note, body []byte) {
	m := t.members[from].mirror
	t.drop(from, l, t.number, item)
	ready := func() bool {
		for _, message := range m.items[l] {
			n, body = segment.View[note](message), message[noteSize:]
			if n.call != t.number {
				break
			}
			if cell == anyCell || n.cell == int64(cell) || n.cell == anyCell || !t.header.agrees(n.header, t.uniform()) {
				return true
			}
		}
		return false
	}
	if !ready() && !t.await(from, t.number, ready) || !t.agree(from, n.header) || int(n.count) != item && !t.garbled(from) {
		return nil, nil
	}
	t.moves++
	return n, body
}

func (t *Team) peekMirror(l lane, from, item int, p part) (data []byte, ok bool) {
	n, body := t.heard(l, from, item, anyCell)
	if n == nil {
		return nil, false
	}
	if n.cell != anyCell {
		p.at = 0
	}
	if len(body) < p.at+p.n {
		return nil, t.garbled(from)
	}
	if Tally != nil {
		Tally(from, (noteSize+len(body)+lineSize-1)/lineSize, len(body))
	}
	return body[p.at:][:p.n], true
}

// garbled fails the call, and returns false.
func (t *Team) garbled(from int) bool {
	t.fail(from, fault.New(fault.Mismatch, "%s sent other data than %v needs", t.Who(from), t.header))
	return false
}

func (t *Team) haveCredit(l lane) bool {
	for _, r := range t.outlets[l].readers {
		m := t.members[r].mirror
		if m == nil || m.spent[l] < creditWindow {
			continue
		}
		// A reader that has finished the call drops what still comes, so it will return the credit.
		t.await(int(r), t.number, func() bool {
			return m.answered == t.number && m.standing.finished >= t.number && t.wire.Gone(int(r)) == nil
		})
		return false
	}
	return true
}

func (t *Team) postToMirrors(l lane, item []byte, parts []part) {
	o := &t.outlets[l]
	for i, r := range o.readers {
		m, body, cell := t.members[r].mirror, item, anyCell
		if parts != nil {
			body, cell = item[parts[i].at:][:parts[i].n], i
		}
		// The first item goes even if it is empty, for its header.
		if m != nil && (len(body) > 0 || o.posted == 0) {
			m.spent[l] += cost(len(body))
			t.tell(int(r), note{subject: anItem, lane: uint8(l), count: uint32(o.posted), call: t.number, header: t.header, cell: int64(cell)}, body)
		}
	}
}

// askMirror returns what is known of a member's standing in a call, and has it send more as that changes.
func (t *Team) askMirror(r int, call uint64) standing {
	m := t.members[r].mirror
	if m.asked != call {
		m.asked = call
		t.tell(r, note{subject: aQuestion, call: call}, nil)
	}
	if m.answered != call {
		return standing{}
	}
	return *m.standing
}

// answer tells a member that waits for this one whatever is new.
func (t *Team) answer(to int) {
	m := t.members[to].mirror
	if m.question == 0 {
		return
	}
	s := t.board.standing(m.question)
	final := s.finished >= m.question || s.state != working
	if !final && (m.headerOut || !s.announced) {
		return
	}
	var why []byte
	if s.state != working {
		why = slices.Clone(bytesOf(&t.board.why))
	}
	n := note{subject: aStanding, call: m.question, finished: s.finished, state: uint8(s.state), header: s.header}
	if s.announced {
		n.announced = 1
	}
	t.tell(to, n, why)
	if m.headerOut = true; final {
		m.question = 0
	}
}

func (t *Team) answerMirrors() {
	for _, r := range t.mirrored {
		t.answer(int(r))
	}
}

// stepMirrors ends a step of a team with mirrors. A call is done only when its messages need nothing more from this rank.
func (t *Team) stepMirrors(done bool) bool {
	if done {
		t.algorithm = nothing{}
		if done = t.wire.Flushed(); done {
			t.finish()
			for _, r := range t.mirrored {
				t.drop(int(r), first, t.number+1, 0)
				t.drop(int(r), second, t.number+1, 0)
			}
		}
	}
	if !done && t.careful {
		// An item that has been read may hold all its sender's credit, while this member waits for credit in turn.
		for l := range lanes {
			taken := countIn(t.number, t.board.taken[l].Load())
			for i := 0; i < len(t.mirrored) && taken > 0; i++ {
				t.drop(int(t.mirrored[i]), l, t.number, taken)
			}
		}
	}
	if done || t.careful {
		t.answerMirrors()
	}
	return done
}
