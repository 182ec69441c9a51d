package link

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/kernel"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/ring"
)

const (
	ringCapacity = 32 << 10
	// MostFrames is how many frames a shared link holds.
	MostFrames = ringCapacity / 64
)

// Each direction has a lane in the sender's heap: this header, and then a ring.
type laneHeader struct {
	polled atomic.Bool // only the receiver stores
	_      [segment.FalseSharingRange - 4]byte
}

var laneSize = segment.FalseSharingRange + ring.Size(ringCapacity)

// A chunkName is the payload of a pooled frame.
type chunkName struct {
	ref    segment.Ref
	length int
}

const chunkNameSize = 16

// Shared is a link through shared memory. Short payloads travel in the ring, and long ones in
// chunks from the sender's pool. Each direction is set up when it is first used.
type Shared struct {
	pool    *Pool
	segment *segment.Segment // the peer's
	peer    int
	member  *segment.Member
	knock   int // this rank's number at the peer's door

	out       *ring.Producer
	outHeader *laneHeader
	handover  kernel.Handover
	lent      []loan // oldest first

	in       *ring.Consumer
	inHeader *laneHeader
	record   []byte // between Next and Done
}

// NewShared returns a link to a rank of the pool's segment.
func NewShared(pool *Pool, peer int) *Shared {
	return &Shared{pool: pool, segment: pool.segment, peer: peer, member: pool.segment.Member(peer), knock: pool.rank}
}

// NewLane returns the memory for one direction of a link.
func (p *Pool) NewLane() (segment.Block, error) { return p.heap.Fresh(laneSize) }

// A Guest says how to reach a rank of another segment.
type Guest struct {
	Segment *segment.Segment
	Rank    int
	Lane    segment.Ref // in its heap
	Knock   int         // this rank's number at its door
}

// NewGuest returns a link to a rank of another segment. It does not take over the lane.
func NewGuest(pool *Pool, lane segment.Block, g Guest) (*Shared, error) {
	s := &Shared{pool: pool, segment: g.Segment, peer: g.Rank, member: g.Segment.Member(g.Rank), knock: g.Knock}
	return s, errors.Join(s.attachOut(lane), s.attachIn(g.Lane))
}

// Put implements Link.
func (s *Shared) Put(f *Frame, payload []byte) (n int, ok bool, err error) {
	if s.out == nil {
		if err := s.openOut(); err != nil {
			return 0, false, err
		}
	}
	if len(payload) > Whole {
		return s.putChunk(f, payload)
	}
	record := s.out.Reserve(frameSize + len(payload))
	if record == nil {
		return 0, false, nil
	}
	kernel.Overwrite(record[frameSize:], payload)
	*segment.View[Frame](record) = *f
	s.commit(len(record))
	// In a stream each commit would wait for its line. The reader is polling the next one, so claim the one after.
	kernel.PrefetchWrite(&s.out.Ahead(1)[0], 1)
	return len(payload), true, nil
}

func (s *Shared) commit(n int) {
	s.out.Commit(n)
	// We commit, then check polled; the receiver clears polled, then looks once more.
	if s.outHeader.polled.Load() {
		s.member.Bell.Ring()
	} else {
		s.Knock()
	}
}

// Knock implements Link.
func (s *Shared) Knock() { s.member.Knock(s.knock) }

// Close implements Link.
func (s *Shared) Close() {
	for _, l := range s.lent {
		s.pool.free = append(s.pool.free, l.chunk)
	}
	s.Forsake()
}

// Forsake is Close for a peer that may still read the chunks it was lent, which are therefore never used again.
func (s *Shared) Forsake() {
	s.lent = nil
	s.pool.borrowers = slices.DeleteFunc(s.pool.borrowers, func(other *Shared) bool { return other == s })
}

func (s *Shared) putChunk(f *Frame, payload []byte) (n int, ok bool, err error) {
	record := s.out.Reserve(frameSize + chunkNameSize)
	if record == nil {
		return 0, false, nil
	}
	chunk, err := s.pool.take(s)
	if chunk.Mem == nil {
		return 0, false, err
	}
	n = min(len(payload), pieceSize(int(f.Length)))
	s.handover.Copy(chunk.Mem[:n], payload[:n])
	frame := segment.View[Frame](record)
	*frame = *f
	frame.pooled = true
	*segment.View[chunkName](record[frameSize:]) = chunkName{chunk.Ref, n}
	s.commit(len(record))
	s.lent = append(s.lent, loan{chunk, s.out.Position()})
	return n, true, nil
}

func (s *Shared) openOut() error {
	lane, err := s.pool.NewLane()
	if err == nil {
		err = s.attachOut(lane)
	}
	if err == nil {
		s.segment.Member(s.pool.rank).SetRing(s.peer, lane.Ref)
	}
	return err
}

func (s *Shared) attachOut(lane segment.Block) (err error) {
	s.segment.Near(lane.Mem, s.peer)
	s.outHeader = segment.View[laneHeader](lane.Mem)
	s.out, err = ring.NewProducer(lane.Mem[segment.FalseSharingRange:laneSize])
	return err
}

// openIn leaves s.in nil while the peer has sent nothing.
func (s *Shared) openIn() error {
	if ref := s.member.Ring(s.pool.rank); ref != 0 {
		return s.attachIn(ref)
	}
	return nil
}

func (s *Shared) attachIn(ref segment.Ref) error {
	lane, err := s.segment.Resolve(s.peer, ref, laneSize)
	if err != nil {
		return err
	}
	s.inHeader = segment.View[laneHeader](lane)
	s.in, err = ring.NewConsumer(lane[segment.FalseSharingRange:])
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
	f, payload = segment.View[Frame](record), record[frameSize:]
	if f.pooled {
		name := segment.View[chunkName](payload)
		payload, err = s.segment.Resolve(s.peer, name.ref, name.length)
	}
	return f, payload, err
}

// Await implements Link.
func (s *Shared) Await(polls int) (f *Frame, payload []byte) {
	for in := s.in; in != nil; polls-- {
		if record := in.Peek(); record != nil {
			if f = segment.View[Frame](record); f.pooled {
				break
			}
			s.record = record
			return f, record[frameSize:]
		}
		if polls <= 0 {
			break
		}
		kernel.Pause()
	}
	return nil, nil
}

// Done implements Link.
func (s *Shared) Done() {
	pooled := segment.View[Frame](s.record).pooled
	if !s.in.Release(s.record) {
		if !pooled {
			return
		}
		s.in.Flush() // the sender may be waiting for this chunk
	}
	s.member.Bell.Ring()
}

// Poll implements Link.
func (s *Shared) Poll(polled bool) {
	if s.in != nil {
		s.inHeader.polled.Store(polled)
	}
}
