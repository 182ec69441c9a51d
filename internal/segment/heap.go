package segment

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/shm"
)

// A Ref is an offset in one rank's heap, and means the same in every process. 0 is no place.
//
// Zone k holds the offsets from 2^(24+k) up to twice that. No block crosses a zone, so a process maps
// only the zones that it meets, and its address space grows with use.
type Ref uint64

const (
	firstZoneShift = 24
	zoneCount      = heapShift - firstZoneShift

	// LargestBlock fills the last zone.
	LargestBlock  = 1 << (heapShift - 1)
	smallestBlock = FalseSharingRange
	// Blocks up to this size are kept for reuse; the pages of larger ones go back to the kernel.
	largestKept = 1 << 20
)

func (r Ref) zone() int { return bits.Len64(uint64(r)) - 1 - firstZoneShift }

func zoneStart(zone int) Ref { return 1 << (firstZoneShift + zone) }

func fileOffset(rank int, ref Ref) int64 { return int64(rank+1)<<heapShift + int64(ref) }

// Resolve returns the n bytes at ref in the heap of rank.
func (s *Segment) Resolve(rank int, ref Ref, n int) ([]byte, error) {
	zones, zone := s.zones[rank], ref.zone()
	if uint(zone) >= uint(len(zones)) || zones[zone] == nil {
		if err := s.mapZone(rank, zone); err != nil {
			return nil, err
		}
		zones = s.zones[rank]
	}
	return zones[zone][ref-zoneStart(zone):][:n:n], nil
}

// Map is Resolve for a whole block, with a mapping of its own that outlasts the Segment. Undo it with shm.Unmap.
func (s *Segment) Map(rank int, ref Ref, n int) ([]byte, error) {
	mem, err := s.shared.Map(fileOffset(rank, ref), n)
	if err != nil {
		return nil, fault.New(fault.NoMemory, "cannot map shared memory: %v", err)
	}
	return mem, nil
}

// Locate returns the Ref of buf if that lies in the heap of rank, and 0 otherwise.
func (s *Segment) Locate(rank int, buf []byte) Ref {
	for zone, mem := range s.zones[rank] {
		if at := elem.Offset(mem, buf); at >= 0 && at+len(buf) <= len(mem) && mem != nil {
			return zoneStart(zone) + Ref(at)
		}
	}
	return 0
}

func (s *Segment) mapZone(rank, zone int) error {
	mem, err := s.Map(rank, zoneStart(zone), int(zoneStart(zone)))
	if err != nil {
		return err
	}
	for len(s.zones[rank]) <= zone {
		s.zones[rank] = append(s.zones[rank], nil)
	}
	s.zones[rank][zone] = mem
	return nil
}

// A Block is a piece of a rank's own heap.
type Block struct {
	Ref Ref
	Mem []byte
}

type extent struct {
	start Ref
	size  int
}

// A Heap hands out one rank's part of the segment. Only that rank uses it, under its own lock.
type Heap struct {
	segment *Segment
	rank    int
	free    []extent    // untouched or discarded; sorted, merged within a zone, and multiples of shm.Align
	kept    [21][]Block // by the logarithm of their size
}

// NewHeap returns the allocator of a rank.
func NewHeap(s *Segment, rank int) *Heap {
	h := &Heap{segment: s, rank: rank}
	for zone := range zoneCount {
		h.free = append(h.free, extent{zoneStart(zone), int(zoneStart(zone))})
	}
	return h
}

// Class is the logarithm of the size that Take rounds n up to, while n is at most 1 MiB.
func Class(n int) int { return bits.Len(uint(max(n, smallestBlock) - 1)) }

// Take returns a block of at least n bytes with any contents, aligned to its size or to shm.Align.
func (h *Heap) Take(n int) (Block, error) {
	if n > largestKept {
		return h.Fresh(n)
	}
	class := Class(n)
	if len(h.kept[class]) == 0 {
		size := 1 << class
		slab, err := h.Fresh(size)
		if err != nil {
			return Block{}, err
		}
		for at := len(slab.Mem) - size; at >= 0; at -= size {
			h.kept[class] = append(h.kept[class], Block{slab.Ref + Ref(at), slab.Mem[at:][:size:size]})
		}
	}
	last := len(h.kept[class]) - 1
	block := h.kept[class][last]
	h.kept[class] = h.kept[class][:last]
	return block, nil
}

// Give takes back a block from Take, which no process reads any more.
func (h *Heap) Give(b Block) {
	if len(b.Mem) > largestKept {
		h.Discard(b)
		return
	}
	class := Class(len(b.Mem))
	h.kept[class] = append(h.kept[class], b)
}

// Fresh returns at least n bytes of zeros that have no pages yet.
func (h *Heap) Fresh(n int) (Block, error) {
	size := (n + shm.Align - 1) &^ (shm.Align - 1)
	i := slices.IndexFunc(h.free, func(e extent) bool { return e.size >= size })
	if i < 0 || size < n {
		return Block{}, fault.New(fault.NoMemory, "no room for %d bytes of shared memory", n)
	}
	ref := h.free[i].start
	mem, err := h.segment.Resolve(h.rank, ref, size)
	if err != nil {
		return Block{}, err
	}
	if h.free[i] = (extent{ref + Ref(size), h.free[i].size - size}); h.free[i].size == 0 {
		h.free = slices.Delete(h.free, i, i+1)
	}
	block := Block{ref, mem}
	if strictOvercommit() {
		if err := h.segment.Commit(h.rank, ref, size); err != nil {
			h.Discard(block)
			return Block{}, err
		}
	}
	return block, nil
}

// Discard takes back a block from Fresh, and returns its pages to the kernel.
func (h *Heap) Discard(b Block) {
	h.segment.Discard(h.rank, b)
	i, _ := slices.BinarySearchFunc(h.free, b.Ref, func(e extent, ref Ref) int { return cmp.Compare(e.start, ref) })
	h.free = slices.Insert(h.free, i, extent{b.Ref, len(b.Mem)})
	h.mergeWithNext(i)
	h.mergeWithNext(i - 1)
}

func (h *Heap) mergeWithNext(i int) {
	if i < 0 || i+1 >= len(h.free) {
		return
	}
	if a, b := &h.free[i], h.free[i+1]; a.start+Ref(a.size) == b.start && a.start.zone() == b.start.zone() {
		a.size += b.size
		h.free = slices.Delete(h.free, i+1, i+2)
	}
}
