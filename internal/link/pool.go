package link

import (
	"slices"

	"github.com/shmpi/shmpi/internal/segment"
)

const (
	chunkSize = 32 << 10
	// window is how many chunks one link may have out: enough for the sender to run ahead, and few enough to stay in cache.
	window = 16
	// Past poolSize chunks in all, a link gets one only while it has none. So idle receivers slow the others, but never stop them.
	poolSize = 128
)

// pieceSize is how much of a message of this length goes into one chunk. Even a
// shortish one is cut up, so that the receiver copies while the sender does.
func pieceSize(length int) int { return min(max(length/4&^(Whole-1), 2*Whole), chunkSize) }

// A loan is a chunk that is free again once the receiver has passed position in the ring.
type loan struct {
	chunk    segment.Block
	position uint64
}

// A Pool holds the chunks through which one rank sends long payloads to all its peers.
type Pool struct {
	segment *segment.Segment
	heap    *segment.Heap
	rank    int

	free      []segment.Block
	total     int
	borrowers []*Shared // the links with loans
}

// NewPool returns an empty pool that grows from the rank's heap.
func NewPool(s *segment.Segment, heap *segment.Heap, rank int) *Pool {
	return &Pool{segment: s, heap: heap, rank: rank}
}

// take returns a chunk that s must add to its loans, or the zero Block if s has to wait.
func (p *Pool) take(s *Shared) (segment.Block, error) {
	if len(s.lent) == window || len(p.free) == 0 && p.total >= window {
		p.collect()
	}
	if len(s.lent) == window || len(p.free) == 0 && p.total >= poolSize && len(s.lent) > 0 {
		return segment.Block{}, nil
	}
	if len(p.free) == 0 {
		chunk, err := p.heap.Take(chunkSize)
		if err != nil {
			return segment.Block{}, err
		}
		p.free = append(p.free, chunk)
		p.total++
	}
	if len(s.lent) == 0 {
		p.borrowers = append(p.borrowers, s)
	}
	chunk := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return chunk, nil
}

// collect takes back the chunks that receivers have finished with.
func (p *Pool) collect() {
	p.borrowers = slices.DeleteFunc(p.borrowers, func(s *Shared) bool {
		released, n := s.out.Released(), 0
		for ; n < len(s.lent) && (s.lent[n].position <= released || s.member.Gone()); n++ {
			p.free = append(p.free, s.lent[n].chunk)
		}
		s.lent = slices.Delete(s.lent, 0, n)
		return len(s.lent) == 0
	})
}
