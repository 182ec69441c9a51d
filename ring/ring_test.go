package ring

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
)

// pair returns the ends of a ring on the heap, where the race detector sees it, as if position bytes had passed.
func pair(t testing.TB, capacity int, position uint64) (*Producer, *Consumer) {
	mem := make([]byte, Size(capacity))
	p, err := NewProducer(mem)
	if err != nil {
		t.Fatal(err)
	}
	c, _ := NewConsumer(mem)
	p.position, p.limit, c.position, c.flushed = position, position+p.capacity, position, position
	p.released.Store(position)
	return p, c
}

func TestRecordsArriveWholeAndInOrder(t *testing.T) {
	const records, capacity = 50000, 1024
	for _, start := range []uint64{0, lineSize<<32 - 100*lineSize} { // the second wraps the line numbers
		p, c := pair(t, capacity, start)
		go func() {
			lengths := rand.New(rand.NewPCG(1, 2))
			for i := range records {
				n := lengths.IntN(capacity/4 + 1)
				for p.Reserve(n) == nil {
					runtime.Gosched()
				}
				copy(p.Reserve(n), bytes.Repeat([]byte{byte(i)}, n))
				p.Commit(n)
			}
		}()
		lengths := rand.New(rand.NewPCG(1, 2))
		for i := range records {
			for c.Peek() == nil {
				runtime.Gosched()
			}
			if got := c.Peek(); !bytes.Equal(got, bytes.Repeat([]byte{byte(i)}, lengths.IntN(capacity/4+1))) {
				t.Fatalf("record %d is %v", i, got)
			}
			c.Release(c.Peek())
		}
	}
}

func TestOldBytesNeverPassForAStamp(t *testing.T) {
	const capacity = 1024
	p, c := pair(t, capacity, 0)
	lengths := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		record := p.Reserve(lengths.IntN(capacity / 4))
		for at := lineSize - stampSize; at+4 <= len(record); at += lineSize {
			binary.LittleEndian.PutUint32(record[at:], lineNumber(p.position+uint64(at)+stampSize+capacity))
		}
		p.Commit(len(record))
		if c.Release(c.Peek()); c.Peek() != nil {
			t.Fatalf("a record appeared from nowhere at %d", c.position)
		}
	}
}

func TestAFullRingRefusesUntilFlushed(t *testing.T) {
	p, c := pair(t, 1024, 0)
	for p.Reserve(0) != nil {
		p.Commit(0)
	}
	if c.Release(c.Peek()) || p.Reserve(0) != nil || p.Position() != 1024 {
		t.Fatalf("room too soon, at %d", p.Position())
	}
	if c.Flush(); p.Reserve(0) == nil || p.Released() != lineSize {
		t.Errorf("no room with %d released", p.Released())
	}
}

func TestUnsuitableMemoryIsRefused(t *testing.T) {
	for _, mem := range [][]byte{nil, make([]byte, Size(minCapacity)-1), make([]byte, 4096)[1:]} {
		if _, err := NewConsumer(mem); err == nil {
			t.Errorf("took %d bytes", len(mem))
		}
	}
}

func Example() {
	mem := make([]byte, Size(4096))
	producer, _ := NewProducer(mem)
	consumer, _ := NewConsumer(mem)

	producer.Commit(copy(producer.Reserve(100), "hello"))

	record := consumer.Peek()
	fmt.Printf("%s\n", record)
	consumer.Release(record)
	// Output: hello
}
