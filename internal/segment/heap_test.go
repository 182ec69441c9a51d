package segment

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestBlocksAreDisjointSharedAndMergedAgain(t *testing.T) {
	s, err := Create(make([]Place, 2))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	h, random := NewHeap(s, 1), rand.New(rand.NewPCG(1, 1))
	var live []Block
	for range 500 {
		b, err := h.Fresh(1 + random.IntN(1<<random.IntN(27)))
		if err != nil {
			t.Fatal(err)
		}
		if b.Mem[0] != 0 || slices.ContainsFunc(live, func(o Block) bool { return b.Ref < o.Ref+Ref(len(o.Mem)) && o.Ref < b.Ref+Ref(len(b.Mem)) }) {
			t.Fatalf("block %#x is in use, or not zeroed", b.Ref)
		}
		b.Mem[0] = 1
		if seen, err := s.Resolve(1, b.Ref, 1); err != nil || seen[0] != 1 {
			t.Fatalf("block %#x reads %v, %v", b.Ref, seen, err)
		}
		if live = append(live, b); random.IntN(2) == 0 {
			i := random.IntN(len(live))
			h.Discard(live[i])
			live = slices.Delete(live, i, i+1)
		}
	}
	for _, b := range live {
		h.Discard(b)
	}
	if len(h.free) != h.zones {
		t.Errorf("free extents: %v", h.free)
	}
	if _, err := h.Fresh(1 << 60); !errors.Is(err, fault.NoMemory) {
		t.Errorf("an exbibyte: %v", err)
	}
}

func TestSmallBlocksGiveTheirPagesBack(t *testing.T) {
	s := check.Must(Create(make([]Place, 1)))
	defer func() { _ = s.Close() }()
	h, random := NewHeap(s, 0), rand.New(rand.NewPCG(1, 2))
	var blocks []Block
	for size := 0; size < 4*mostKept; {
		b := check.Must(h.Take(1 << (10 + random.IntN(10))))
		copy(b.Mem, bytes.Repeat([]byte{1}, len(b.Mem)))
		blocks, size = append(blocks, b), size+len(b.Mem)
	}
	for i, b := range blocks {
		if i%500 != 0 {
			h.Give(b)
		}
	}
	for i := 0; i < len(blocks); i += 500 {
		check.Equal(t, bytes.Count(blocks[i].Mem, []byte{1}), len(blocks[i].Mem))
	}
	if used := check.SharedMemory(t); used > mostKept*5/4 {
		t.Errorf("%d MiB still have pages", used>>20)
	}
}
