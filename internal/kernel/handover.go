package kernel

// A Handover copies into memory that another core reads next, over and over.
//
// Where the two cores share a cache, ordinary stores are faster. Where they do not, each has to take its line from
// the reader's cache, and non-temporal ones are faster. The kernel's topology can be wrong about which it is,
// and in a virtual machine that changes within seconds, so a Handover times both as it goes. The zero value is ready.
type Handover struct {
	cost   [2]int64 // ticks for costUnit bytes, by way
	way    int
	copies uint
}

const (
	cached = iota
	streamed

	// leastTimed is long enough that reading the clock twice costs under 3% of it.
	leastTimed = 8 << 10
	firstTrial = 16
	costUnit   = 64 << 10
)

// Copy is the package's Copy.
func (h *Handover) Copy(dst, src []byte) {
	n := min(len(dst), len(src))
	if n < leastTimed {
		Overwrite(dst, src)
		return
	}
	way := h.way
	if h.copies++; h.copies%copiesPerTrial[way] == firstTrial {
		way ^= 1
	}
	start := Ticks()
	if way == cached {
		Copy(dst, src)
	} else {
		Stream(dst, src)
	}
	h.record(way, (Ticks()-start)*costUnit/int64(n))
}

func (h *Handover) record(way int, cost int64) {
	// An interrupt or a page fault can make one copy any number of times slower, but never faster.
	if old := h.cost[way]; old > 0 {
		cost = (old + min(cost, 2*old)) / 2
	}
	h.cost[way], h.way = cost, cached
	// Streaming must win by a margin, because it also sends the reader to memory.
	if 0 < h.cost[streamed] && h.cost[streamed]*4/3 < h.cost[cached] {
		h.way = streamed
	}
}

// copiesPerTrial is how often each way gives the other a try. The cost of streaming hardly changes.
var copiesPerTrial = [2]uint{cached: 512, streamed: 32}
