package link

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
	"github.com/shmpi/shmpi/ring"
)

const (
	ringCapacity = 32 << 10
	// MostFrames is how many frames a shared link holds.
	MostFrames = ringCapacity / 64
)

// Each direction has a block in the sender's heap: this header, and then a ring.
type ringHeader struct {
	polled atomic.Bool // only the receiver stores
	_      [segment.FalseSharingRange - 4]byte
}

var ringBlockSize = segment.FalseSharingRange + ring.Size(ringCapacity)

// Shared is a link through shared memory. Short payloads travel in the ring, and long ones in
// chunks. Each direction is set up when it is first used.
type Shared struct {
	pool    *Pool
	segment *segment.Segment // the peer's
	peer    int
	mailbox *segment.Mailbox
	id      int // with which this rank notifies the peer

	out       *ring.Producer
	outHeader *ringHeader
	lent      []loan // oldest first
	listed    bool   // among the pool's borrowers
	swaps     bool   // the peer has sent a chunk back
	borrowed  chunk
	// Short messages put since a frame was last taken, and before that.
	burst, lastBurst int
	// Lines that this core has, and lines that the peer has, may each be written fastest in another way.
	warm, cold simd.Handover

	in            *ring.Consumer
	inHeader      *ringHeader
	record        []byte // between Next and Done
	pickup        simd.Pickup
	read, reading int         // how much of the record's parcel is consumed, and how much will be after Done
	idle          []chunkName // the peer's chunks that this rank has finished with, oldest first
}

// NewShared returns a link to a rank of the pool's segment.
func NewShared(pool *Pool, peer int) *Shared {
	return &Shared{pool: pool, segment: pool.segment, peer: peer, mailbox: pool.segment.Mailbox(peer), id: pool.rank}
}

// NewRing returns the memory for one direction of a link.
func (p *Pool) NewRing() (segment.Block, error) { return p.rings.Fresh(ringBlockSize) }

// FreeRing takes back a block from NewRing that the peer uses no more.
func (p *Pool) FreeRing(block segment.Block) { p.rings.Discard(block) }

// A Remote says how to reach a rank of another segment.
type Remote struct {
	Segment *segment.Segment
	Rank    int
	Ring    segment.Ref // in its heap
	ID      int         // with which this rank notifies it
}

// NewSharedRemote returns a link to a rank of another segment. It does not take over the block, which is from NewRing.
func NewSharedRemote(pool *Pool, block segment.Block, r Remote) (*Shared, error) {
	s := &Shared{pool: pool, segment: r.Segment, peer: r.Rank, mailbox: r.Segment.Mailbox(r.Rank), id: r.ID}
	return s, errors.Join(s.attachOut(block), s.attachIn(r.Ring))
}

// Put implements Link.
func (s *Shared) Put(f *Frame, bytes []byte) (n int, ok bool, err error) {
	return s.put(f, &payload{bytes: bytes, length: len(bytes)})
}

// PutPacked implements Link.
func (s *Shared) PutPacked(f *Frame, from datatype.Buffer, offset, end int) (n int, ok bool, err error) {
	return s.put(f, &payload{gapped: from, offset: offset, length: end - offset})
}

func (s *Shared) put(f *Frame, from *payload) (n int, ok bool, err error) {
	if s.out == nil {
		if err := s.openOut(); err != nil {
			return 0, false, err
		}
	}
	if from.length > Whole || from.length >= LeastPooled && s.poolsShort() {
		if n, ok, err = s.putChunk(f, from); ok || from.length > Whole {
			return n, ok, err
		}
	}
	record := s.out.Reserve(frameSize + from.length)
	if record == nil {
		return 0, false, nil
	}
	from.copyTo(record[frameSize:], 0, &s.cold)
	segment.View[Frame](record).set(f, false)
	s.out.Commit(len(record))
	s.signal()
	return from.length, true, nil
}

// signal follows a commit. We commit, then check polled; the receiver clears polled, then looks once more.
func (s *Shared) signal() {
	if s.outHeader.polled.Load() {
		s.mailbox.Bell.Ring()
	} else {
		s.Notify()
	}
}

// Flushed implements Link.
func (s *Shared) Flushed() bool { return true }

// Notify implements Link.
func (s *Shared) Notify() { s.mailbox.Notify(s.id) }

// Close implements Link.
func (s *Shared) Close() {
	for _, l := range s.lent {
		l.turn, l.warm = l.claim.Load(), 0
		s.pool.free = append(s.pool.free, l.chunk)
	}
	s.lent = nil
	s.Detach()
}

// Detach keeps the pool from touching the peer's memory. The chunks that were lent stay out until Close.
func (s *Shared) Detach() {
	s.listed = false
	s.pool.borrowers = slices.DeleteFunc(s.pool.borrowers, func(other *Shared) bool { return other == s })
}

func (s *Shared) openOut() error {
	block, err := s.pool.NewRing()
	if err == nil {
		err = s.attachOut(block)
	}
	if err == nil {
		s.segment.Mailbox(s.pool.rank).SetRing(s.peer, block.Ref)
	}
	return err
}

func (s *Shared) attachOut(block segment.Block) (err error) {
	s.segment.Near(block.Mem, s.peer)
	s.outHeader = segment.View[ringHeader](block.Mem)
	s.out, err = ring.NewProducer(block.Mem[segment.FalseSharingRange:ringBlockSize])
	return err
}

// openIn leaves s.in nil while the peer has sent nothing.
func (s *Shared) openIn() error {
	if ref := s.mailbox.Ring(s.pool.rank); ref != 0 {
		return s.attachIn(ref)
	}
	return nil
}

func (s *Shared) attachIn(ref segment.Ref) error {
	block, err := s.segment.ResolveAlone(s.peer, ref, ringBlockSize)
	if err != nil {
		return err
	}
	s.inHeader = segment.View[ringHeader](block)
	s.in, err = ring.NewConsumer(block[segment.FalseSharingRange:])
	return err
}

// Next implements Link.
func (s *Shared) Next() (f *Frame, payload []byte, err error) {
	if s.in == nil {
		if err := s.openIn(); s.in == nil {
			return nil, nil, err
		}
	}
	record := s.in.Peek()
	if record == nil {
		return nil, nil, nil
	}
	s.record = record
	if f = segment.View[Frame](record); f.pooled {
		return s.unwrap()
	}
	return f, record[frameSize:], nil
}

// Copy implements Link.
func (s *Shared) Copy(dst, payload []byte) { s.pickup.Copy(dst, payload) }

// Done implements Link.
func (s *Shared) Done() {
	if !segment.View[Frame](s.record).pooled {
		s.release()
	} else if p := segment.View[parcel](s.record[frameSize:]); s.reading == int(p.length) {
		s.releaseParcel(p)
	} else {
		s.read = s.reading
	}
}

func (s *Shared) release() {
	if s.endBurst(); s.in.Release(s.record) {
		s.mailbox.Bell.Ring()
	}
}

// Poll implements Link.
func (s *Shared) Poll(polled bool) {
	if s.in != nil {
		s.inHeader.polled.Store(polled)
	}
}
