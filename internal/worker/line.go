package worker

import (
	"errors"
	"os"
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/segment"
)

// A parent and its worker speak in turns, so they need no ring: one buffer passes back and forth, and a short message
// shares a cache line with the stamp that publishes it. A longer one goes in pieces, each of which is answered with an empty turn.
//
// Whoever has waited for some time sleeps in a read of a socket. A futex would keep a thread and its P from Go's
// scheduler, which a parent with as many busy workers as cores cannot spare. The socket also tells of the other end's death.

// layoutVersion changes with lineMemory.
const layoutVersion = 1

// pieceSize makes the turns of a long message cheap, and bounds the shared pages of a worker.
const pieceSize = 256 << 10

// lineMemory is shared, so it holds no Go pointers.
type lineMemory struct {
	asleep [2]atomic.Bool // by side, which sets its own; the other clears it and writes a byte
	_      [segment.FalseSharingRange - 8]byte
	begun  atomic.Uint64 // tasks; only the worker stores, and the parent loads after its death
	_      [segment.FalseSharingRange - 8]byte
	cpu    [2]atomic.Int32 // by side: 1 + the CPU on which it has last yielded; the other side takes it, and leaves 0
	_      [segment.FalseSharingRange - 8]byte
	stamp  atomic.Uint64 // the turn's number, morePieces and the piece's length; stored by whose turn it is
	piece  [pieceSize]byte
}

const (
	morePieces = 1 << 31
	turnShift  = 32
)

const parentSide, workerSide = 0, 1

var errHungUp = errors.New("the other end has hung up, or has spoilt the shared memory")

// A line is one end. Only hangUp may be called while another method runs.
type line struct {
	memory  *lineMemory
	mapping []byte
	socket  *os.File
	side    int
	turn    uint32 // the last that this end has spoken or heard

	polling
}

// ask sends a message, and returns the answer.
func (l *line) ask(message []byte) ([]byte, error) {
	for ; len(message) > pieceSize; message = message[pieceSize:] {
		l.speak(message[:pieceSize], morePieces)
		if _, _, err := l.listen(); err != nil {
			return nil, err
		}
	}
	l.speak(message, 0)
	return l.receive()
}

func (l *line) receive() (message []byte, err error) {
	for {
		piece, more, err := l.listen()
		if err != nil {
			return nil, err
		}
		if len(piece) > cap(message)-len(message) {
			message = slices.Grow(message, len(message)+len(piece)) // append would grow it by only a quarter
		}
		if message = append(message, piece...); !more {
			return message, nil
		}
		l.speak(nil, 0)
	}
}

func (l *line) speak(piece []byte, flags uint64) {
	copy(l.memory.piece[:], piece)
	l.turn++
	// Pairs with the load in hasSpoken. We store, then check asleep; the sleeper sets that, then checks the stamp.
	l.memory.stamp.Store(uint64(l.turn)<<turnShift | flags | uint64(len(piece)))
	if asleep := &l.memory.asleep[1-l.side]; asleep.Load() && asleep.Swap(false) {
		_, _ = l.socket.Write([]byte{0}) // if the other end has gone, listen finds out
	}
}

// listen returns the next piece, which is valid until this end speaks.
func (l *line) listen() (piece []byte, more bool, err error) {
	if !l.poll() && !l.sleep() {
		return nil, false, errHungUp
	}
	l.turn++
	stamp := l.memory.stamp.Load()
	length := stamp % morePieces
	if uint32(stamp>>turnShift) != l.turn || length > pieceSize {
		return nil, false, errHungUp
	}
	return l.memory.piece[:length], stamp&morePieces != 0, nil
}

func (l *line) hasSpoken() bool { return uint32(l.memory.stamp.Load()>>turnShift) != l.turn }

// sleep reports whether the other end has spoken, and not hung up first.
func (l *line) sleep() bool {
	asleep := &l.memory.asleep[l.side]
	defer asleep.Store(false)
	var stale [64]byte // a byte for an earlier sleep may have come after that was over
	for !l.hasSpoken() {
		if asleep.Store(true); l.hasSpoken() {
			break
		}
		if _, err := l.socket.Read(stale[:]); err != nil {
			return l.hasSpoken()
		}
	}
	return true
}

// hangUp ends the waits at both ends.
func (l *line) hangUp() { _ = l.socket.Close() }
