package sim

import (
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A memory is one segment's segment.Memory, on the Go heap. All its ranks share one mapping.
type memory struct {
	sim   *simulation
	host  uint64
	bytes []byte
	used  int64 // the end of the last range that was mapped
}

// memorySize is address space: only what is used gets pages.
const memorySize = 64 << 20

// spareMemory is zeroed. To clear what a schedule has used is many times quicker than to fault it in anew.
var spareMemory [][]byte

func (s *simulation) newMemory(places []segment.Place, host uint64) *memory {
	m := &memory{sim: s, host: host}
	if last := len(spareMemory) - 1; last >= 0 {
		m.bytes, spareMemory = spareMemory[last], spareMemory[:last]
	} else {
		m.bytes = make([]byte, memorySize)
	}
	s.segments = append(s.segments, m)
	check.Must(segment.Format(m, uint64(len(s.segments)), places))
	return m
}

func (s *simulation) releaseMemory() {
	for _, m := range s.segments {
		clear(m.bytes[:m.used])
		spareMemory = append(spareMemory, m.bytes)
	}
}

// mappedMemory stands for a C program's memory. A datatype knows its buffer by address, which must not be in Go's heap.
var mappedMemory = sync.OnceValue(func() []byte {
	return check.Must(mmap.MapRegion(nil, memorySize, mmap.COPY, mmap.ANON, 0))
})

// mappedBytes returns n bytes of mappedMemory, which are the caller's until the schedule ends.
func (s *simulation) mappedBytes(n int) []byte {
	s.mapped += n
	return mappedMemory()[s.mapped-n : s.mapped : s.mapped]
}

func (m *memory) Map(offset int64, n int) ([]byte, error) {
	m.sim.mayPreempt()
	if err := m.sim.mayFailToMap(); err != nil {
		return nil, err
	}
	m.used = max(m.used, offset+int64(n))
	return m.bytes[offset:][:n:n], nil
}

func (m *memory) Discard(offset int64, n int) error {
	clear(m.bytes[offset:][:n])
	return nil
}

func (*memory) Size() int64             { return memorySize }
func (*memory) Unmap([]byte) error      { return nil }
func (*memory) Commit(int64, int) error { return nil }
func (*memory) File() *os.File          { return nil }
func (*memory) Close() error            { return nil }
