package link

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"net"
	"sync"
	"time"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/simd"
)

// A Pipe is the bytes under a Stream. See socket.Pipe.
type Pipe interface {
	Read([]byte) (int, error)
	Write([]byte)
	Flush() (bool, error)
	Settled() bool
	WhenReadable(func() bool)
	WhenWritable(func() bool)
	Close()
}

// A packet is a head, and then length bytes of payload.
type head struct {
	length int32  // or one of the values below
	credit uint32 // bytes that the other end may send besides
	frame  Frame
}

const (
	onlyCredit = -1
	farewell   = -2
	finalized  = -3 // a farewell from MPI_Finalize

	headSize = 8 + frameSize
	// record is what TLS encrypts at a time.
	record = 16 << 10
	// LongestPayload is the limit on a frame. It fills whole records.
	LongestPayload = 8*record - headSize
	// streamCredit bounds what one end can make the other hold. The other end therefore reads all that comes, even while its rank computes.
	streamCredit = 4 << 20
	// MostPackets is how many frames a stream holds.
	MostPackets = streamCredit / (128 + 64)
)

// charge counts a packet's bookkeeping too, and the rounding of its buffer.
func charge(length int) int { return 128 + 1<<sizeClass(length) }

func sizeClass(length int) int { return bits.Len(uint(max(length, 64) - 1)) }

type packet struct {
	head    [1]head
	payload []byte
	next    *packet
}

var (
	errPacket = errors.New("the peer sent a frame past the limits")
	// ErrLeft is a link's last word when the peer has said farewell.
	ErrLeft = errors.New("the peer has left")
	// ErrFinalized is ErrLeft for a peer that has left by MPI_Finalize.
	ErrFinalized = fmt.Errorf("%w", ErrLeft)
)

// A Stream is a link over a socket. The rank polls it, and a goroutine reads for it while it does not.
//
// The runtime's poller does not report bytes that the rank has read first. So
// whoever reads notifies the rank of all that it has found and does not return.
type Stream struct {
	pipe   Pipe
	notify func()

	mu       sync.Mutex
	err      error // follows the inbox
	closed   bool
	flushing bool // a goroutine sends the rest of what was put
	starved  bool // the last Put lacked credit
	credit   int  // for sending
	owed     int  // to the peer
	held     int  // by the peer's packets, as it counts
	outHead  [1]head
	out      []byte
	packed   []byte // a frame of a buffer with gaps

	inHead      [1]head
	arriving    *packet // nil until its head is whole
	arrived     int     // bytes of the head, and then of the payload
	first, last *packet // the inbox
	spare       [18]*packet
}

// NewStream takes over a pipe. It calls notify, from any goroutine, when there is a new frame or new room.
func NewStream(pipe Pipe, notify func()) *Stream {
	s := &Stream{pipe: pipe, notify: notify, credit: streamCredit}
	go pipe.WhenReadable(func() bool {
		defer notify()
		s.mu.Lock()
		defer s.mu.Unlock()
		for s.read() {
		}
		return s.err != nil
	})
	return s
}

// Put implements Link.
func (s *Stream) Put(f *Frame, bytes []byte) (n int, ok bool, err error) {
	return s.put(f, &payload{bytes: bytes, length: len(bytes)})
}

// PutPacked implements Link.
func (s *Stream) PutPacked(f *Frame, from datatype.Buffer, offset, end int) (n int, ok bool, err error) {
	return s.put(f, &payload{gapped: from, offset: offset, length: end - offset})
}

func (s *Stream) put(f *Frame, from *payload) (n int, ok bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n = min(from.length, LongestPayload)
	for s.credit < charge(n) && s.err == nil && (s.read() || s.err != nil) {
		s.notify()
	}
	// After a failure the rank is notified, and hears of it from Next.
	if s.starved = s.credit < charge(n); s.err != nil || s.starved || s.flushing && !s.flush() {
		return 0, false, nil
	}
	s.credit -= charge(n)
	s.outHead[0].frame = *f
	s.write(int32(n), from.first(n, &s.packed))
	return n, true, nil
}

func (s *Stream) write(length int32, payload []byte) {
	s.outHead[0].length, s.outHead[0].credit = length, uint32(s.owed)
	s.held, s.owed = s.held-s.owed, 0
	// The head shares a record with the start of the payload; the rest needs no copy.
	n := min(len(payload), record-headSize)
	s.out = append(append(s.out[:0], elem.Bytes(s.outHead[:])...), payload[:n]...)
	if s.pipe.Write(s.out); n < len(payload) {
		s.pipe.Write(payload[n:])
	}
	if !s.flush() && !s.flushing {
		s.flushing = true
		go s.pipe.WhenWritable(s.flushRest)
	}
}

func (s *Stream) flush() bool {
	done, err := s.pipe.Flush()
	if err != nil && s.err == nil {
		s.err = err
		s.notify()
	}
	return done
}

// Flushed implements Link.
func (s *Stream) Flushed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.flushing || !s.closed && s.flush()
}

func (s *Stream) flushRest() (done bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flushing = !s.closed && !s.flush(); !s.flushing {
		s.notify()
	}
	return !s.flushing
}

// read takes what has come of the next packet, and reports whether it is whole.
func (s *Stream) read() bool {
	if s.arriving == nil {
		if !s.fill(elem.Bytes(s.inHead[:])) {
			return false
		}
		h := &s.inHead[0]
		s.credit += int(h.credit)
		switch {
		case s.credit > streamCredit || h.length < finalized || h.length > LongestPayload:
			s.err = errPacket
		case h.length == farewell:
			s.err = ErrLeft
		case h.length == finalized:
			s.err = ErrFinalized
		case h.length == onlyCredit:
			return true
		case s.held+charge(int(h.length)) > streamCredit:
			s.err = errPacket
		default:
			s.arriving = s.newPacket(int(h.length))
		}
	}
	if s.err != nil || !s.fill(s.arriving.payload) {
		return false
	}
	if s.first == nil {
		s.first = s.arriving
	} else {
		s.last.next = s.arriving
	}
	s.last, s.arriving = s.arriving, nil
	return true
}

func (s *Stream) fill(buf []byte) (whole bool) {
	for s.err == nil && s.arrived < len(buf) {
		n, err := s.pipe.Read(buf[s.arrived:])
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if s.arrived, s.err = s.arrived+n, err; n == 0 {
			return false
		}
	}
	s.arrived = 0
	return s.err == nil
}

func (s *Stream) newPacket(length int) *packet {
	class := sizeClass(length)
	p := s.spare[class]
	if p == nil {
		p = &packet{payload: make([]byte, 1<<class)}
	}
	s.spare[class], p.next = p.next, nil
	p.head, p.payload = s.inHead, p.payload[:length]
	s.held += charge(length)
	return p
}

// Next implements Link.
func (s *Stream) Next() (f *Frame, payload []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	credit := s.credit
	for s.first == nil && s.read() {
	}
	if s.starved && s.credit > credit {
		s.notify()
	}
	if s.first == nil {
		return nil, nil, s.err
	}
	return &s.first.head[0].frame, s.first.payload, nil
}

// Copy implements Link.
func (s *Stream) Copy(dst, payload []byte) { simd.Copy(dst, payload) }

// Done implements Link.
func (s *Stream) Done() {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.first
	if p == nil {
		return // closed meanwhile
	}
	class := sizeClass(len(p.payload))
	s.first, p.next, s.spare[class] = p.next, s.spare[class], p
	if s.owed += charge(len(p.payload)); s.owed >= streamCredit/4 && s.err == nil {
		s.write(onlyCredit, nil)
	}
}

// Poll implements Link. A stream always notifies.
func (s *Stream) Poll(bool) {}

// Notify implements Link.
func (s *Stream) Notify() {}

// Leave says farewell, and closes the stream once the other host has everything, or is dead.
func (s *Stream) Leave(byFinalize bool) {
	s.mu.Lock()
	if s.err == nil && byFinalize {
		s.write(finalized, nil)
	} else if s.err == nil {
		s.write(farewell, nil)
	}
	for pause := 20 * time.Microsecond; s.err == nil && (!s.flush() || !s.pipe.Settled()); pause = min(2*pause, 10*time.Millisecond) {
		s.mu.Unlock()
		time.Sleep(pause)
		s.mu.Lock()
	}
	s.mu.Unlock()
	s.Close()
}

// Close implements Link.
func (s *Stream) Close() {
	s.mu.Lock()
	s.closed, s.err, s.first = true, net.ErrClosed, nil
	s.mu.Unlock()
	s.pipe.Close()
}
