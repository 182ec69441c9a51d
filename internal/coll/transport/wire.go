package transport

import (
	"errors"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
)

// A Wire carries messages to the members whose slot tables are out of reach.
type Wire interface {
	// Send copies head and body into one message, which goes to that member's Sequencer.Deliver, in order.
	// A query makes Gone report an error if the member has freed the communicator.
	Send(member int, query bool, head, body []byte)
	// Flushed reports whether all that was sent has left this rank.
	Flushed() bool
	// Recycle takes back a message that was delivered.
	Recycle(message []byte)
	// Gone returns an error once nothing more can come from a member. From the first call on, the rank is woken for that.
	Gone(member int) error
}

// A preamble starts every message.
type preamble struct {
	subject   subject
	lane      uint8
	state     uint8
	announced uint8 // not a bool, which has invalid values
	count     uint32
	call      uint64
	finished  uint64
	header    Header
	cell      int64 // the index of the reader, if the body is only its part, and otherwise anyCell
}

const (
	preambleSize = 48
	anyCell      = -1
)

type subject uint8

const (
	anItem  subject = iota // count is its number, and the body is the reader's part of it
	aCredit                // count more bytes may be sent on the lane
	aQuery                 // the sender waits for the receiver in this call
	aReport                // the answer; the body is the reason, if there is one
)

// ErrGarbled reports a message that no member sends.
var ErrGarbled = errors.New("garbled collective message")

// Deliver takes over a message from a member.
func (s *Sequencer) Deliver(from int, message []byte) error {
	kept, err := s.deliver(from, message)
	if !kept {
		s.wire.Recycle(message)
	}
	return err
}

func (t *Transport) deliver(from int, message []byte) (kept bool, err error) {
	if t.closed {
		return false, nil
	}
	if from >= len(t.peers) || t.peers[from].remote == nil || len(message) < preambleSize {
		return false, ErrGarbled
	}
	m, head := t.peers[from].remote, segment.View[preamble](message)
	l := Lane(head.lane)
	if l >= lanes {
		return false, ErrGarbled
	}
	t.moves++
	switch {
	case head.subject == anItem && m.admits(head):
		m.items[l] = append(m.items[l], message)
		m.held[l] += cost(len(message) - preambleSize)
		t.dropItems(from, l, t.table.finished.Load()+1, 0)
		return true, nil
	case head.subject == aCredit && int(head.count) <= m.spent[l]:
		m.spent[l] -= int(head.count)
	case head.subject == aQuery:
		m.query, m.headerSent = head.call, false
		t.answerQuery(from)
	case head.subject == aReport:
		if m.answered = head.call; m.report == nil {
			m.report = new(report)
		}
		*m.report = report{finished: head.finished, state: state(head.state), announced: head.announced != 0, header: head.header}
		copy(bytesOf(&m.report.why), message[preambleSize:])
	default:
		return false, ErrGarbled
	}
	return false, nil
}

func (t *Transport) sendMessage(to int, head preamble, body []byte) {
	t.arena.preamble[0] = head
	t.wire.Send(to, head.subject == aQuery, elem.Bytes(t.arena.preamble[:]), body)
}
