package link

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/segment"
)

// Long payloads travel in chunks, which belong to one rank's pool and are lent to the receiver.
//
// A core writes fastest to the lines that it has just read, for they are in its own cache. So a receiver may swap: use a
// chunk that it has finished with for a payload of its own, which takes the chunk home. Until it does, the owner may
// reclaim the chunk instead. Each chunk has a word for this, and the first end to advance it has the chunk.
//
//	free --Put--> lent --the receiver is done--> idle --the owner advances the word--> free
//	                                             idle --the receiver does--> swapped --the owner is done--> free
const (
	chunkSize = 32 << 10
	// mostLent is how many chunks one link may have out: enough for the sender to run ahead, and few enough to stay in cache.
	mostLent = 16
	// Once a link has that many chunks out, it reclaims one before it takes another, so a stream that is read at once uses few.
	// A link whose peer swaps does not, or the peer's next payload would lack warm chunks.
	lean = 4
	// Past idleSize chunks in all, a pool reclaims from every link before it grows.
	idleSize = 32
	// Past poolSize chunks in all, a link gets one only while it has none. So idle receivers slow the others, but never stop them.
	poolSize = 128
)

// A chunkName finds a chunk in its owner's heap.
type chunkName struct {
	mem, word segment.Ref
	turn      uint32 // the value of the word while the chunk is lent or idle
	warm      int32  // how many of its bytes this rank was the last to read
}

type chunk struct {
	chunkName
	bytes []byte
	claim *atomic.Uint32 // the word; both ends store
}

// bestFit picks among the last chunks of a list, which are the warmest, the one for a payload of n bytes. Lines past the warm
// ones are slow to write, and warm ones that go unused would be slow for the next payload that needs them.
func bestFit(chunks, n int, warm func(i int) int32) (best int) {
	least := math.MaxInt
	for i := chunks - 1; i >= max(chunks-mostLent, 0) && least > 0; i-- {
		misfit := int(warm(i)) - n
		if misfit = max(misfit, -2*misfit); misfit < least {
			best, least = i, misfit
		}
	}
	return best
}

// take reports whether this end is the first to advance the word of an idle chunk.
func (c *chunk) take() bool {
	c.turn++
	return c.claim.CompareAndSwap(c.turn-1, c.turn)
}

// A loan is a chunk that is idle once the receiver has passed position in the ring.
type loan struct {
	*chunk
	position uint64
	swapped  bool // the receiver is known to have taken it
}

// A Pool holds the chunks through which one rank sends long payloads to all its peers.
type Pool struct {
	segment *segment.Segment
	heap    *segment.Heap // of chunks
	rings   *segment.Heap
	rank    int

	free      []*chunk
	total     int
	borrowers []*Shared // includes every link with loans
}

// NewPool returns an empty pool of a rank.
func NewPool(s *segment.Segment, rank int) *Pool {
	return &Pool{segment: s, heap: segment.NewHeap(s, rank), rings: segment.NewHeap(s, rank), rank: rank}
}

func (p *Pool) hasWarm() bool { return len(p.free) > 0 && p.free[len(p.free)-1].warm > 0 }

// lend returns a chunk for n bytes that it has added to s's loans, or nil if s has to wait.
func (p *Pool) lend(s *Shared, n int) (*chunk, error) {
	if s.mailbox.Gone() { // its chunks would all come back, and a long send would seem to succeed
		return nil, nil
	}
	if len(s.lent) == mostLent || len(s.lent) >= lean && !s.swaps && !p.hasWarm() {
		s.reclaim(1)
	}
	if len(p.free) == 0 && p.total >= idleSize {
		p.reclaimAll()
	}
	if len(s.lent) == mostLent || len(p.free) == 0 && p.total >= poolSize && len(s.lent) > 0 {
		return nil, nil
	}
	if len(p.free) == 0 {
		if err := p.grow(); err != nil {
			return nil, err
		}
	}
	if !s.listed {
		s.listed, p.borrowers = true, append(p.borrowers, s)
	}
	last := len(p.free) - 1
	c := p.free[last]
	if c.warm != 0 && int(c.warm) != n {
		i := bestFit(last+1, n, func(i int) int32 { return p.free[i].warm })
		c = p.free[i]
		copy(p.free[i:], p.free[i+1:])
	}
	p.free = p.free[:last]
	s.lent = append(s.lent, loan{chunk: c, position: math.MaxUint64})
	return c, nil
}

func (p *Pool) grow() error {
	word, err := p.heap.Take(segment.FalseSharingRange)
	if err != nil {
		return err
	}
	mem, err := p.heap.Take(chunkSize)
	if err != nil {
		p.heap.Give(word)
		return err
	}
	claim := segment.View[atomic.Uint32](word.Mem)
	p.free = append(p.free, &chunk{chunkName: chunkName{mem: mem.Ref, word: word.Ref, turn: claim.Load()}, bytes: mem.Mem, claim: claim})
	p.total++
	return nil
}

func (p *Pool) reclaimAll() {
	p.borrowers = slices.DeleteFunc(p.borrowers, func(s *Shared) bool {
		s.reclaim(mostLent)
		s.listed = len(s.lent) > 0
		return !s.listed
	})
}

// reclaim takes back idle chunks, the oldest first, up to a number.
func (s *Shared) reclaim(most int) {
	released := s.out.Released()
	if s.mailbox.Gone() {
		released = s.out.Position()
	}
	for i := 0; most > 0 && i < len(s.lent) && s.lent[i].position <= released; {
		if l := &s.lent[i]; l.swapped || !l.take() {
			l.swapped = true
			i++
		} else {
			s.settle(i, 0)
			most--
		}
	}
}

// settle ends a loan.
func (s *Shared) settle(i int, warm int32) {
	s.lent[i].warm = warm
	s.pool.free = append(s.pool.free, s.lent[i].chunk)
	s.lent = slices.Delete(s.lent, i, i+1)
}
