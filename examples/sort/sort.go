package main

import (
	"cmp"
	"math/bits"
	"sort"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// bucketBits gives few enough buckets that the line being filled in each stays in cache.
const bucketBits = 10

// sortKeys takes this rank's keys, which it overwrites, and returns as many of the sorted keys.
func sortKeys(world *comm.Comm, keys []uint64) ([]uint64, error) {
	end, scanErr := collectives.ScanOne(world, len(keys), collectives.Sum)
	ends, err := collectives.AllgatherValue(world, end)
	p, spare := plan{world: world, ends: ends, sendCounts: make([]int, len(ends))}, make([]uint64, len(keys))
	if err = cmp.Or(scanErr, err); err == nil {
		err = p.split(spare, keys, 0)
	}
	if err != nil {
		return nil, err
	}
	keys, counts, err := collectives.AlltoallAppend(world, keys[:0], cut(spare, p.sendCounts))
	var local radixSorter
	parts, sorted := cut(keys, counts), spare[:0]
	for _, limit := range p.limits {
		start := len(sorted)
		for rank, part := range parts {
			// A part is in the order of its buckets, which is all that this search needs.
			n := sort.Search(len(part), func(i int) bool { return part[i] > limit })
			sorted, parts[rank] = append(sorted, part[:n]...), part[n:]
		}
		local.sort(sorted[start:])
	}
	return sorted, err
}

func cut[Count int | uint32](keys []uint64, counts []Count) (parts [][]uint64) {
	for _, n := range counts {
		parts, keys = append(parts, keys[:n]), keys[n:]
	}
	return parts
}

// A plan says where a rank's keys go.
type plan struct {
	world      *comm.Comm
	ends       []int    // by rank: the position after its last sorted key
	sendCounts []int    // by rank
	limits     []uint64 // ascending: the largest key that each bucket may hold
}

func (p *plan) owner(position int) int { return sort.SearchInts(p.ends, position+1) }

// assign gives a bucket's n keys on this rank to the owners of the positions from first on.
func (p *plan) assign(limit uint64, first, n int) {
	p.limits = append(p.limits, limit)
	for end := first + n; first < end; first = p.ends[p.owner(first)] {
		p.sendCounts[p.owner(first)] += min(end, p.ends[p.owner(first)]) - first
	}
}

// split deals src into buckets in dst, and plans where they go. It is collective: the ranks' src together
// are the keys that belong at position first and after. A bucket that two ranks would share is split in turn.
//
// Cost: two Allreduces and three passes over src. At each depth, at most p-1 buckets are split.
func (p *plan) split(dst, src []uint64, first int) error {
	low, high := extremes(src)
	span := []uint64{^low, high} // so that one Max finds both
	if err := collectives.Allreduce(p.world, span, span, collectives.Max); err != nil {
		return err
	}
	if low, high = ^span[0], span[1]; low >= high { // copies of one key take their positions in rank order
		before, err := collectives.ExscanOne(p.world, copy(dst, src), collectives.Sum)
		p.assign(high, first+before, len(src))
		return err
	}
	shift := uint(max(0, bits.Len64(high-low)-bucketBits))
	var counts, totals [1 << bucketBits]uint32
	for _, key := range src {
		counts[(key-low)>>(shift%64)%(1<<bucketBits)]++ // the remainders only spare the loop its checks
	}
	buckets := cut(dst, counts[:])
	err := collectives.Allreduce(p.world, totals[:], counts[:], collectives.Sum)
	scatter(dst, src, counts[:], low, shift)
	for b := 0; b < len(buckets) && err == nil; b++ {
		if n := int(totals[b]); n > 0 && p.owner(first) == p.owner(first+n-1) {
			p.assign(low+min(uint64(b+1)<<shift-1, high-low), first, len(buckets[b]))
		} else if n > 0 {
			err = p.split(buckets[b], src[:copy(src, buckets[b])], first)
		}
		first += int(totals[b])
	}
	return err
}
