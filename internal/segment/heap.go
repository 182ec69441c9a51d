package segment

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/shm"
)

const (
	smallestBlock = FalseSharingRange
	// Blocks up to this size are kept for reuse; the pages of larger ones go back to the kernel.
	largestKept = 1 << 20
	// A heap returns the slabs that nobody uses once it keeps this much, which no steady run of calls does.
	mostKept = 32 << 20
)

// A Block is a piece of a rank's own heap.
type Block struct {
	Ref Ref
	Mem []byte
}

type extent struct {
	start Ref
	size  int
}

// A Heap hands out some of one rank's zones. Only that rank uses it, under its own lock.
//
// A reader maps the whole zone of a block. So a rank has a heap for each purpose, and what
// every peer reads stays in a few small zones, however much the rank allocates for other ends.
type Heap struct {
	segment *Segment
	rank    int
	zones   int         // that it has added
	free    []extent    // untouched or discarded; sorted, merged within a zone, and multiples of shm.Align
	kept    [21][]Block // by the logarithm of their size
	idle    int         // bytes in kept
	trimAt  int
}

// NewHeap returns an empty heap of a rank.
func NewHeap(s *Segment, rank int) *Heap { return &Heap{segment: s, rank: rank, trimAt: mostKept} }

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
		h.idle += len(slab.Mem)
	}
	last := len(h.kept[class]) - 1
	block := h.kept[class][last]
	h.kept[class], h.idle = h.kept[class][:last], h.idle-len(block.Mem)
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
	if h.idle += len(b.Mem); h.idle > h.trimAt {
		h.trim()
	}
}

// trim discards each slab all of whose blocks are kept.
func (h *Heap) trim() {
	for class, blocks := range h.kept {
		slices.SortFunc(blocks, func(a, b Block) int { return cmp.Compare(a.Ref, b.Ref) })
		slab := max(1<<class, shm.Align)
		perSlab := slab >> class
		var rest []Block
		for len(blocks) > 0 {
			first := blocks[0].Ref
			if first%shm.Align != 0 || len(blocks) < perSlab || blocks[perSlab-1].Ref-first >= Ref(slab) {
				rest, blocks = append(rest, blocks[0]), blocks[1:]
				continue
			}
			mem, _ := h.segment.Resolve(h.rank, first, slab) // the zone is this rank's own, so it is mapped
			h.Discard(Block{first, mem})
			blocks, h.idle = blocks[perSlab:], h.idle-slab
		}
		h.kept[class] = rest
	}
	h.trimAt = max(2*h.idle, mostKept)
}

// Fresh returns at least n bytes of zeros that have no pages yet.
func (h *Heap) Fresh(n int) (Block, error) {
	if n > LargestBlock {
		return Block{}, fault.New(fault.NoMemory, "no room for %d bytes of shared memory", n)
	}
	size := (n + shm.Align - 1) &^ (shm.Align - 1)
	i := slices.IndexFunc(h.free, func(e extent) bool { return e.size >= size })
	if i < 0 {
		if err := h.grow(size); err != nil {
			return Block{}, err
		}
		i = len(h.free) - 1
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

// grow adds a zone for a block of n bytes. Zones double, so that there are few, unless a limit is in the way.
func (h *Heap) grow(n int) error {
	size := 1 << min(max(firstZoneShift+h.zones, bits.Len(uint(n-1))), zoneShift-1)
	for {
		start, err := h.segment.addZone(h.rank, size)
		if err == nil {
			h.zones, h.free = h.zones+1, append(h.free, extent{start, size})
		}
		if err == nil || size == n {
			return err
		}
		size = max(size/8&^(shm.Align-1), n)
	}
}

// Discard takes back a block from Fresh, and returns its pages to the kernel.
func (h *Heap) Discard(b Block) {
	h.segment.discard(h.rank, b)
	i, _ := slices.BinarySearchFunc(h.free, b.Ref, func(e extent, ref Ref) int { return cmp.Compare(e.start, ref) })
	h.free = slices.Insert(h.free, i, extent{b.Ref, len(b.Mem)})
	h.mergeWithNext(i)
	h.mergeWithNext(i - 1)
}

func (h *Heap) mergeWithNext(i int) {
	if i < 0 || i+1 >= len(h.free) {
		return
	}
	if a, b := &h.free[i], h.free[i+1]; a.start+Ref(a.size) == b.start {
		a.size += b.size
		h.free = slices.Delete(h.free, i+1, i+2)
	}
}
