package rma

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
)

// The tags on a window's communicator.
const (
	requestTag = iota
	postTag
	completeTag
	wakeTag                                 // plus the rank whose lock it is about
	replyTag = wakeTag + engine.MostMembers // plus the number of the reply

	mostReplies = 1 << 30
)

func message(op string, rank, tag int, buf []byte) *engine.Transfer {
	return &engine.Transfer{Op: op, Buf: buf, Elem: elem.Byte, Rank: rank, Tag: tag}
}

// A kind is what an origin asks of a target.
type kind uint32

const (
	put kind = iota
	get
	accumulate
	compareAndSwap // the operand is the new value, and then the one expected
	checkAttached  // the runs
	flush          // the reply has the first error of the requests that wanted none

	lockSharedUnlessContested // see lockTable.step
	lockShared
	lockExclusive
	lockAgain
	unlock

	stop // from the server's own rank
)

// A request is a message to a server, which handles those of one origin in order. All numbers are little-endian:
//
//	| kind (4 bytes) | op (4) | tag (4) | runs (4) | a start and a length for each run (8 each) | the operand |
//
// The reply, if there is a tag for it, comes from fault.Pack.
type request struct {
	kind    kind
	op      uint32 // an Op.Code
	tag     int    // of the reply, or 0
	runs    []datatype.Run
	operand []byte
}

const headerSize, runSize = 16, 16

var order = binary.LittleEndian

func (r *request) encode() []byte {
	b := make([]byte, 0, headerSize+len(r.runs)*runSize+len(r.operand))
	for _, field := range []uint32{uint32(r.kind), r.op, uint32(r.tag), uint32(len(r.runs))} {
		b = order.AppendUint32(b, field)
	}
	for _, run := range r.runs {
		b = order.AppendUint64(order.AppendUint64(b, uint64(run.Start)), uint64(run.Len))
	}
	return append(b, r.operand...)
}

// decode reuses r's runs, and keeps a part of b. It returns the length of the runs in all.
func (r *request) decode(b []byte) (length int, err error) {
	if r.tag = 0; len(b) < headerSize {
		return 0, engine.ErrGarbled
	}
	r.kind, r.op, r.tag, r.runs = kind(order.Uint32(b)), order.Uint32(b[4:]), int(order.Uint32(b[8:])), r.runs[:0]
	runs := int(order.Uint32(b[12:]))
	if b = b[headerSize:]; r.kind > stop || runs > len(b)/runSize {
		return 0, engine.ErrGarbled
	}
	for field := range slices.Chunk(b[:runs*runSize], runSize) {
		run := datatype.Run{Start: int(order.Uint64(field)), Len: int(order.Uint64(field[8:]))}
		if run.Len <= 0 || run.Len > math.MaxInt-length || run.End() < run.Start {
			return 0, engine.ErrGarbled
		}
		r.runs, length = append(r.runs, run), length+run.Len
	}
	if r.operand = b[runs*runSize:]; !r.fits(length) {
		return 0, engine.ErrGarbled
	}
	return length, nil
}

// fits reports whether the operand suits the kind, and runs of this length.
func (r *request) fits(length int) bool {
	switch n := len(r.operand); r.kind {
	case put:
		return n == length && length <= pieceSize
	case get:
		return n == 0 && length <= pieceSize
	case accumulate:
		return n <= length && length <= pieceSize
	case compareAndSwap:
		return n == 2*length && length <= pieceSize
	default:
		return n == 0
	}
}

func (s lockStep) encode() []byte {
	b := order.AppendUint32(nil, uint32(s.blocker))
	for _, rank := range s.sleepers {
		b = order.AppendUint32(b, uint32(rank))
	}
	return b
}

// decodeLockStep leaves it to the engine to refuse a rank that is too high.
func decodeLockStep(b []byte) (lockStep, error) {
	if len(b) == 0 || len(b)%4 != 0 {
		return lockStep{}, engine.ErrGarbled
	}
	s := lockStep{blocker: max(int(int32(order.Uint32(b))), contested)}
	for field := range slices.Chunk(b[4:], 4) {
		s.sleepers = append(s.sleepers, int(order.Uint32(field)))
	}
	return s, nil
}
