package link

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
)

// PutMessage and TakeMessage do the work of Put, and of Next with Done, for a message that is whole in one frame. They take
// their arguments in registers, and keep calls off the path of a message of a word or two.

// LongestMessage is the longest payload that a shared link puts all at once, or not at all.
const LongestMessage = chunkSize

const (
	lineSize, stampSize = 64, 8
	// ClaimAhead is in messages. The reader's prefetcher takes back nearer ones.
	ClaimAhead = 2
)

// linesOf is the room that a record takes in a ring.
func linesOf(record []byte) int { return (stampSize + len(record) + lineSize - 1) / lineSize }

// PutMessage is Put of a frame of kind Message, whose payload is no longer than LongestMessage. It leaves errors to Put.
// The C library has a twin of it, in cmd/libmpi/c/send.c.
func (s *Shared) PutMessage(payload []byte, source uint16, tag int32, code elem.Code, context uint64) bool {
	out, n := s.out, len(payload)
	if out == nil || n >= LeastPooled {
		_, ok, _ := s.Put(&Frame{Kind: Message, Source: source, Tag: tag, Type: code, Length: uint32(n), Context: context}, payload)
		return ok
	}
	record := out.Reserve(frameSize + n)
	if record == nil {
		return false
	}
	f := segment.View[Frame](record)
	if simd.IsWords(n) {
		simd.CopyWords(record[frameSize:], payload)
	} else {
		copy(record[frameSize:], payload)
	}
	f.Kind, f.pooled, f.Source, f.Tag, f.Type, f.Length, f.Context = Message, false, source, tag, code, uint32(n), context
	out.CommitRelease(len(record))
	simd.Fence() // signal needs one; a locked store to the record would serve too, but delays its line
	s.signal()
	// In a burst each commit would wait for its line, so claim one that the reader is not polling yet.
	// Between a question and its answer the claim only gets in the way, by up to half of a trip.
	if s.burst++; max(s.burst, s.lastBurst) > 1 {
		lines := linesOf(record)
		simd.PrefetchWrite(&out.Ahead(ClaimAhead * lines)[0], lines*lineSize)
	}
	return true
}

// TakeMessage looks up to polls times for the next frame. If that is the whole of a message
// with this envelope, and fits buf, it copies and drops it, and returns its length and tag. Otherwise the length
// is -1. A negative tag takes any.
func (s *Shared) TakeMessage(buf []byte, tag int32, code elem.Code, context uint64, polls int) (n int, _ int32) {
	in := s.in
	if in == nil {
		return -1, 0
	}
	record := in.Peek()
	if record == nil {
		return s.awaitMessage(buf, tag, code, context, polls)
	}
	f := segment.View[Frame](record)
	n = int(f.Length)
	if f.Kind != Message || f.Context != context || f.Tag != tag && tag >= 0 || f.Type != code || n > len(buf) {
		return -1, 0
	}
	if s.burst > 1 { // in an exchange the peer has sent several too, and their lines can travel side by side
		simd.PrefetchRead(&record[0], len(record)+2*lineSize)
	}
	if !simd.IsWords(n) {
		return s.takeLonger(buf[:n], record, f.Tag)
	}
	simd.CopyWords(buf, record[frameSize:])
	s.endBurst()
	if tag = f.Tag; in.Release(record) {
		s.mailbox.Bell.Ring()
	}
	return n, tag
}

func (s *Shared) endBurst() {
	if s.burst > 0 {
		s.burst, s.lastBurst = 0, s.burst
	}
}

func (s *Shared) awaitMessage(buf []byte, tag int32, code elem.Code, context uint64, polls int) (n int, _ int32) {
	for in := s.in; polls > 0; polls-- {
		simd.Pause()
		record := in.Peek()
		if record == nil {
			continue
		}
		// An answer of like length often follows, and its lines take longer to claim than the caller takes to send it.
		if s.out != nil && len(record) < frameSize+LeastPooled {
			simd.PrefetchWrite(&s.out.Ahead(0)[0], linesOf(record)*lineSize)
		}
		return s.TakeMessage(buf, tag, code, context, 0)
	}
	return -1, 0
}

// piecePolls is how long TakeMessage waits for a next piece: several times as long as that takes a sender that is running.
const piecePolls = 256

// takeLonger may have filled part of buf when it gives up, but only with what the same message will bring again.
func (s *Shared) takeLonger(buf, record []byte, tag int32) (n int, _ int32) {
	if s.record = record; !segment.View[Frame](record).pooled {
		s.pickup.Copy(buf, record[frameSize:])
		s.release()
		return len(buf), tag
	}
	p := segment.View[parcel](record[frameSize:])
	mem, err := s.chunkOf(p)
	if err != nil || int(p.length) != len(buf) {
		return -1, 0
	}
	for polls := piecePolls; n < len(buf); {
		if written := int(p.written.Load()); written > n {
			s.pickup.Copy(buf[n:], mem[n:written])
			n, polls = written, piecePolls
		} else if polls--; polls < 0 {
			return -1, 0
		} else {
			simd.Pause()
		}
	}
	s.releaseParcel(p)
	return n, tag
}
