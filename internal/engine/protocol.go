package engine

import (
	"errors"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A message travels in one of two ways:
//
//	eager, more, more, ...               at once; the receiver keeps it until a receive takes it
//	offer -> <- grant -> data, data ...  once a receive has matched the offer
//
// Nothing comes between an eager frame and its more frames. Data frames serve grants in the order they
// were given, and other frames may pass them.
const (
	eager = link.Message + iota
	eagerMore
	rts
	cts
	data
	dataCut   // stands for the rest of the data of a grant
	senderFIN // see direct.go
	receiverFIN
	revoke
	backpressure  // to a peer that cannot see the flag in the segment; Tag is 1 if the budget is spent
	teamMessage   // like eager, for the communicator's team; Tag is 1 for a question
	teamClosed    // answers a question about a freed communicator, whose Context it repeats
	cancelRequest // see recall.go
	cancelAck
	pullFIN  // see pull.go
	idleLink // see idle.go
	resume
	resumed
)

const (
	// longestEager is the most that a receiver accepts without a rendezvous.
	longestEager = 256 << 10

	// envelopeCost is about what an unmatched message takes besides its payload.
	envelopeCost = 384
)

// rendezvousHeader are the payload of an offer or a grant.
type rendezvousHeader struct {
	sendID uint64      // the sender's name for the message
	length int         // offered, or wanted
	ref    segment.Ref // of the buffer at this end, if the other can reach it
	split  int         // how much the receiver copies itself
}

// pullableHeader are those of an offer to a peer on this host.
type pullableHeader struct {
	rendezvousHeader
	source cma.Handle
}

const headerSize = 32

var ErrGarbled = errors.New("the peer sent a frame that makes no sense")

func (p *Peer) readTerms(payload []byte) (t pullableHeader, err error) {
	e := p.engine
	e.headerBuffer[0] = t
	buf := elem.Bytes(e.headerBuffer[:])
	if len(payload) != headerSize && (len(payload) != len(buf) || p.segment == nil) {
		return t, ErrGarbled
	}
	copy(buf, payload)
	if t = e.headerBuffer[0]; t.length < 0 || t.split < 0 || t.split > t.length || t.ref != 0 && p.segment == nil {
		return t, ErrGarbled
	}
	return t, nil
}

// encode returns bytes that are valid until the next header is encoded or read.
func (e *Engine) encode(h rendezvousHeader) []byte {
	return e.encodePullable(pullableHeader{rendezvousHeader: h})[:headerSize]
}

func (e *Engine) encodePullable(h pullableHeader) []byte {
	e.headerBuffer[0] = h
	return elem.Bytes(e.headerBuffer[:])
}
