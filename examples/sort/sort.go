package main

import (
	"math/bits"
	"sort"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// bucketBits gives few enough buckets that the line being filled in each stays in cache.
const bucketBits = 10

// sortKeys takes this rank's share of the keys, which it overwrites, and returns its share of the sorted keys.
func sortKeys(world *comm.Comm, all shares, keys []uint64) ([]uint64, error) {
	p := plan{world: world, all: all, sendCounts: make([]int, all.ranks)}
	spare := make([]uint64, len(keys))
	if err := p.split(spare, keys, 0, all.total); err != nil {
		return nil, err
	}
	recvCounts := make([]int, all.ranks)
	if err := collectives.Alltoall(world, recvCounts, p.sendCounts); err != nil {
		return nil, err
	}
	parts := cut(keys, recvCounts)
	if err := collectives.Alltoallv(world, parts, cut(spare, p.sendCounts)); err != nil {
		return nil, err
	}

	var local radixSorter
	sorted := spare[:0]
	for _, limit := range p.limits {
		start := len(sorted)
		for rank, part := range parts {
			// A part is in the order of its buckets, which is all that this search needs.
			n := sort.Search(len(part), func(i int) bool { return part[i] > limit })
			sorted, parts[rank] = append(sorted, part[:n]...), part[n:]
		}
		local.sort(sorted[start:])
	}
	return sorted, nil
}

func cut(keys []uint64, counts []int) [][]uint64 {
	parts := make([][]uint64, len(counts))
	for i, n := range counts {
		parts[i], keys = keys[:n], keys[n:]
	}
	return parts
}

// A plan says where a rank's keys go, and which buckets come to it.
type plan struct {
	world      *comm.Comm
	all        shares
	sendCounts []int    // by rank
	limits     []uint64 // ascending: the largest key that each of this rank's buckets may hold
}

// split deals src into buckets in dst, and plans where they go. It is collective: the ranks' src together
// are the total keys that belong at position first and after. A bucket that two ranks would share is split in turn.
//
// Cost: two Allreduces and three passes over src. At each depth, at most p-1 buckets are split.
func (p *plan) split(dst, src []uint64, first, total int) error {
	low, high := extremes(src)
	span := []uint64{^low, high} // so that one Max finds both
	if err := collectives.Allreduce(p.world, span, span, collectives.Max); err != nil {
		return err
	}
	if low, high = ^span[0], span[1]; low >= high {
		copy(dst, src)
		return p.spread(low, len(src), first, total)
	}
	shift := uint(max(0, bits.Len64(high-low)-bucketBits))
	counts := deal(dst, src, low, shift)
	totals := make([]int, len(counts))
	if err := collectives.Allreduce(p.world, totals, counts, collectives.Sum); err != nil {
		return err
	}
	for b, bucket := range cut(dst, counts) {
		if totals[b] == 0 {
			continue
		}
		if owner := p.all.owner(first); owner == p.all.owner(first+totals[b]-1) {
			p.sendCounts[owner] += len(bucket)
			if owner == p.world.Rank() {
				p.limits = append(p.limits, low+min(uint64(b+1)<<shift-1, high-low))
			}
		} else if err := p.split(bucket, src[:copy(src, bucket)], first, totals[b]); err != nil {
			return err
		}
		first += totals[b]
	}
	return nil
}

// spread is split for total copies of one key, n of them on this rank. They take their positions in rank order.
func (p *plan) spread(key uint64, n, first, total int) error {
	before, err := collectives.ExscanOne(p.world, n, collectives.Sum)
	if err != nil {
		return err
	}
	for rank := range p.all.ranks {
		from, to := p.all.start(rank)-first, p.all.start(rank+1)-first
		p.sendCounts[rank] += max(0, min(to, before+n)-max(from, before))
		if rank == p.world.Rank() && min(to, total) > max(from, 0) {
			p.limits = append(p.limits, key)
		}
	}
	return nil
}

// deal copies src to dst in the order of (key-low)>>shift, and returns how many keys have each such digit.
func deal(dst, src []uint64, low uint64, shift uint) []int {
	const buckets = 1 << bucketBits
	var tally [buckets]uint32
	for _, key := range src {
		tally[(key-low)>>(shift%64)%buckets]++ // the remainders only spare the loop its checks
	}
	counts := make([]int, buckets)
	for b, n := range tally {
		counts[b] = int(n)
	}
	scatter(dst, src, tally[:], low, shift)
	return counts
}
