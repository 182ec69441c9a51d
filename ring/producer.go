package ring

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/simd"
)

// A Producer is the writing end of a ring. Only one goroutine may use it at a time.
type Producer struct {
	view
	limit uint64 // released+capacity when last read, so that the consumer's line is rarely fetched
	// From this position on, each line starts with an old stamp, and none with the bytes of a record.
	stampsFrom uint64
}

// NewProducer returns the writing end of a new ring in mem, which is zeroed and best starts on a cache line.
// The ring has the largest capacity whose [Size] fits.
func NewProducer(mem []byte) (*Producer, error) {
	v, err := newView(mem)
	if err != nil {
		return nil, err
	}
	return &Producer{view: v, limit: v.capacity}, nil
}

// Reserve returns room for a record of n bytes, 8-byte aligned, or nil while the ring is too full.
// It panics if n is more than a quarter of the capacity.
func (p *Producer) Reserve(n int) []byte {
	if uint64(n) > p.capacity/4 {
		panic("ring: the record is longer than a quarter of the capacity")
	}
	if end := p.position + footprint(uint64(n)); end > p.limit {
		// Pairs with the store in Consumer.Flush, after which the consumer reads these lines no more.
		if p.limit = p.released.Load() + p.capacity; end > p.limit {
			return nil
		}
	}
	return p.lines[p.position&(p.capacity-1)+stampSize:][:n:n]
}

// Commit hands the consumer the first n bytes of the last reservation.
func (p *Producer) Commit(n int) {
	stamp, value := p.advance(n)
	// Pairs with the load in Consumer.Peek, which therefore sees the whole record.
	stamp.Store(value)
}

// CommitRelease is Commit with a release store, which does not wait for the record's cache misses. The caller's
// later loads may pass it, so a Commit or another locked store must come before a check whether the consumer sleeps.
func (p *Producer) CommitRelease(n int) { simd.StoreRelease(p.advance(n)) }

// advance moves past a record, and returns the store that publishes it.
func (p *Producer) advance(n int) (stamp *atomic.Uint64, value uint64) {
	start := p.position
	p.position += footprint(uint64(n))
	if n > lineSize-stampSize {
		p.stampsFrom = p.position + p.capacity
	}
	// The consumer looks at the next line as soon as it has this record. Bytes of an earlier record may
	// lie there, and may happen to read as that line's stamp. To look costs a cache miss.
	if p.position < p.stampsFrom {
		if next := word(p.lines, p.offset(p.position)); uint32(next.Load()) == lineNumber(p.position) {
			next.Store(uint64(^lineNumber(p.position)))
		}
	}
	return word(p.lines, p.offset(start)), uint64(n)<<32 | uint64(lineNumber(start))
}

// Position marks the end of the last committed record, for comparing with [Producer.Released].
func (p *Producer) Position() uint64 { return p.position }

// Released is the position up to which the consumer is known to have finished.
func (p *Producer) Released() uint64 { return p.released.Load() }

// Ahead returns the line that lies the given number of lines past the start of the next record, for a caller that prefetches.
func (p *Producer) Ahead(lines int) []byte {
	return p.lines[p.offset(p.position+uint64(lines)*lineSize):][:lineSize]
}
