package link

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
)

// A parcel is the payload of a pooled frame: it says where the bytes are.
//
// The sender publishes them a piece at a time, so that the receiver copies while the sender does. A receiver
// that comes late finds many pieces in one look at the frame's line, and takes them in one copy.
type parcel struct {
	mem, word segment.Ref // of the chunk
	turn      uint32
	length    uint16
	swapped   bool          // the chunk is the receiver's own
	written   atomic.Uint64 // publishes that many bytes; only the sender stores
}

const (
	parcelSize = 32
	// Each piece costs a cache miss at both ends. Shorter ones start the receiver sooner, but lost more than that won.
	pieceSize = 8 << 10
	// From LeastPooled, a warm chunk saves a payload more than it costs to find the chunk.
	LeastPooled = 1 << 10
)

// poolsShort reports whether a payload that would fit in the ring should go in a chunk:
// a warm one, or one of the first few, which come back warm if the peer answers.
func (s *Shared) poolsShort() bool {
	p := s.pool
	return len(s.idle) > 0 || len(s.lent) < mostLent && p.hasWarm() || len(s.lent) < lean && (len(p.free) > 0 || p.total < mostLent)
}

// swap returns a chunk of the peer's for n bytes, unless the peer has reclaimed it.
func (s *Shared) swap(n int) *chunk {
	if len(s.idle) == 0 {
		return nil
	}
	c, last := &s.borrowed, len(s.idle)-1
	i := last
	if c.chunkName = s.idle[i]; int(c.warm) != n {
		i = bestFit(last+1, n, func(i int) int32 { return s.idle[i].warm })
		c.chunkName = s.idle[i]
		copy(s.idle[i:], s.idle[i+1:])
	}
	s.idle = s.idle[:last]
	word, wordErr := s.segment.Resolve(s.peer, c.word, segment.FalseSharingRange)
	mem, memErr := s.segment.Resolve(s.peer, c.mem, chunkSize)
	if wordErr == nil && memErr == nil {
		if c.claim, c.bytes = segment.View[atomic.Uint32](word), mem; c.take() {
			return c
		}
	}
	s.idle = slices.Delete(s.idle, 0, i) // it reclaims the oldest first
	return nil
}

// putChunk is Put through a chunk.
func (s *Shared) putChunk(f *Frame, from *payload) (n int, ok bool, err error) {
	record := s.out.Reserve(frameSize + parcelSize)
	if record == nil {
		return 0, false, nil
	}
	simd.PrefetchWrite(&record[0], 1) // while the payload is copied
	n = min(from.length, chunkSize)
	c := s.swap(n)
	swapped := c != nil
	if !swapped {
		if c, err = s.pool.lend(s, n); c == nil {
			return 0, false, err
		}
	}
	handover := &s.cold
	if int(c.warm) > n/2 {
		handover = &s.warm
	}
	written := min(n, pieceSize)
	if from.length >= simd.LeastHuge { // the receiver may use non-temporal stores, and pay a fence for each piece
		written = n
	}
	from.copyTo(c.bytes[:written], 0, handover)
	segment.View[Frame](record).set(f, true)
	p := segment.View[parcel](record[frameSize:])
	p.mem, p.word, p.turn, p.length, p.swapped = c.mem, c.word, c.turn, uint16(n), swapped
	simd.StoreRelease(&p.written, uint64(written))
	s.out.CommitRelease(len(record))
	if !swapped {
		s.lent[len(s.lent)-1].position = s.out.Position()
	}
	// A fence after each piece would wait for all its cache misses, which otherwise overlap with those of the next.
	for written < n {
		s.signal()
		end := min(written+pieceSize, n)
		from.copyTo(c.bytes[written:end], written, handover)
		written = end
		simd.StoreRelease(&p.written, uint64(written))
	}
	simd.Fence()
	s.signal()
	return n, true, nil
}

var errChunk = errors.New("the peer sent back a chunk that it was not lent")

// continued stands for a frame in all but the first part of its payload.
var continued = Frame{Kind: Continued}

// unwrap returns what is new of the pooled frame in s.record.
func (s *Shared) unwrap() (f *Frame, payload []byte, err error) {
	p := segment.View[parcel](s.record[frameSize:])
	if s.reading = int(p.written.Load()); s.reading == s.read {
		return nil, nil, nil
	}
	payload, err = s.chunkOf(p)
	switch {
	case err != nil:
		return nil, nil, err
	case s.read > 0:
		return &continued, payload[s.read:s.reading], nil
	default:
		return segment.View[Frame](s.record), payload[:s.reading], nil
	}
}

func (s *Shared) chunkOf(p *parcel) ([]byte, error) {
	if !p.swapped {
		return s.segment.Resolve(s.peer, p.mem, chunkSize)
	}
	if i := s.loanOf(p); i >= 0 {
		return s.lent[i].bytes, nil
	}
	return nil, errChunk
}

func (s *Shared) loanOf(p *parcel) int {
	return slices.IndexFunc(s.lent, func(l loan) bool { return l.mem == p.mem })
}

// releaseParcel drops the pooled frame in s.record, all of whose payload has been read.
func (s *Shared) releaseParcel(p *parcel) {
	if s.read = 0; p.swapped {
		i := s.loanOf(p)
		s.lent[i].turn, s.swaps = p.turn, true
		s.settle(i, int32(p.length))
		s.release()
		return
	}
	if len(s.idle) == mostLent {
		s.idle = slices.Delete(s.idle, 0, 1)
	}
	s.idle = append(s.idle, chunkName{p.mem, p.word, p.turn, int32(p.length)})
	if !s.in.Release(s.record) {
		s.in.Flush() // the sender may be waiting for this chunk
	}
	s.mailbox.Bell.Ring()
}
