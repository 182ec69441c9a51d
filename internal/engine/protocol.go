package engine

import (
	"errors"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// The kinds of frame. A message travels in one of two ways, as in other MPI libraries:
//
//	eager.go       EAGER, MORE, MORE ...               at once; the receiver keeps it until a receive takes it
//	rendezvous.go  RTS -> <- CTS -> DATA, DATA ...     request to send, and clear to send once a receive has matched it
//
// Nothing comes between an EAGER frame and its MORE frames. DATA frames serve the CTS frames in the order of those, so they name
// no message, and other frames may pass them. The numbers are part of the versions of package segment and package socket.
const (
	eager = link.Message + iota
	eagerMore
	rts
	cts
	data
	dataCut       // stands for the rest of one message's DATA
	senderFIN     // singlecopy.go
	receiverFIN   // singlecopy.go
	revoke        // revoke.go
	backpressure  // unexpected.go
	teamMessage   // teamwire.go; goes on like EAGER
	teamClosed    // teamwire.go
	cancelRequest // cancel.go
	cancelAck     // cancel.go
	pullFIN       // pull.go
	idleLink      // idle.go
	resume        // idle.go
	resumed       // idle.go
)

// FrameName names a kind of frame in a trace.
func FrameName(kind link.Kind) string {
	if kind == link.Continued {
		return "(continued)"
	}
	return [...]string{
		eager: "EAGER", eagerMore: "MORE", rts: "RTS", cts: "CTS", data: "DATA", dataCut: "DATA CUT",
		senderFIN: "sender's FIN", receiverFIN: "receiver's FIN", revoke: "REVOKE", backpressure: "BACKPRESSURE",
		teamMessage: "TEAM", teamClosed: "TEAM CLOSED", cancelRequest: "CANCEL REQUEST", cancelAck: "CANCEL ACK",
		pullFIN: "PULL FIN", idleLink: "IDLE", resume: "RESUME", resumed: "RESUMED",
	}[kind]
}

// longestEager is the most that a receiver accepts without a rendezvous.
const longestEager = 256 << 10

// ErrGarbled is why a link is given up when its peer breaks the protocol.
var ErrGarbled = errors.New("the peer sent a frame that makes no sense")

// A rendezvousHeader is the payload of an RTS, a CTS, a FIN and the frames that cancel a send.
type rendezvousHeader struct {
	sendID uint64      // the sender's name for the message, counted from 1 on each link
	length int         // offered, or wanted
	ref    segment.Ref // of the buffer at this end, if the other can reach it
	split  int         // how much the receiver copies itself
}

const headerSize = 32

// A pullableHeader is the payload of an RTS to a peer on this host, which may pull the message.
type pullableHeader struct {
	rendezvousHeader
	source cma.Handle
}

func (p *Peer) readHeader(payload []byte) (h pullableHeader, err error) {
	buf := p.engine.encodePullable(h)
	if len(payload) != headerSize && (len(payload) != len(buf) || p.segment == nil) {
		return h, ErrGarbled
	}
	copy(buf, payload)
	if h = p.engine.headerBuffer[0]; h.length < 0 || h.split < 0 || h.split > h.length || h.ref != 0 && p.segment == nil {
		return h, ErrGarbled
	}
	return h, nil
}

// encode returns bytes that are valid until the next header is encoded or read.
func (e *Engine) encode(h rendezvousHeader) []byte {
	return e.encodePullable(pullableHeader{rendezvousHeader: h})[:headerSize]
}

func (e *Engine) encodePullable(h pullableHeader) []byte {
	e.headerBuffer[0] = h
	return elem.Bytes(e.headerBuffer[:])
}
