package main

import (
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// Keys with the same top bits form a bucket, and go to the same process.
const bucketBits = 10

// A sorter is one process's part of the work.
type sorter struct {
	class
	c *comm.Comm

	first int     // the index of made[0] among all keys
	made  []int32 // the keys that this process generated
	dealt []int32 // the same, by bucket

	low    int32   // the least value in this process's buckets
	owned  []int32 // the keys of all processes that fall in them
	places []int32 // places[v-low] keys are smaller than v; the last entry stands for the end of the range
}

func newSorter(c *comm.Comm, cl class) *sorter {
	first, end := cl.keys*c.Rank()/c.Size(), cl.keys*(c.Rank()+1)/c.Size()
	return &sorter{class: cl, c: c, first: first, made: cl.generate(first, end), dealt: make([]int32, end-first)}
}

// round changes two keys, finds the place of every value, and checks the probes.
func (s *sorter) round(round int) error {
	if key := s.key(round); key != nil {
		*key = int32(round)
	}
	if key := s.key(round + rounds); key != nil {
		*key = int32(1<<s.keyBits - round)
	}
	if err := s.exchange(); err != nil {
		return err
	}
	if err := s.count(); err != nil {
		return err
	}
	return s.verifyProbes(round)
}

// key returns the key with that index, or nil if another process made it.
func (s *sorter) key(index int) *int32 {
	if i := index - s.first; 0 <= i && i < len(s.made) {
		return &s.made[i]
	}
	return nil
}

// exchange gives each process a run of buckets, with about as many keys as the others get.
func (s *sorter) exchange() error {
	shift := s.keyBits - bucketBits
	starts := make([]int32, 1<<bucketBits+1) // of each bucket in dealt
	for _, key := range s.made {
		starts[key>>shift+1]++
	}
	accumulate(starts)
	next := slices.Clone(starts)
	for _, key := range s.made {
		s.dealt[next[key>>shift]] = key
		next[key>>shift]++
	}

	below := make([]int32, len(starts)) // the keys of all processes in lower buckets
	if err := collectives.Allreduce(s.c, below, starts, collectives.Sum); err != nil {
		return err
	}
	parts := make([][]int32, s.c.Size())
	from := 0
	for r := range parts {
		to, _ := slices.BinarySearch(below, int32(s.keys*(r+1)/len(parts)))
		parts[r] = s.dealt[starts[from]:starts[to]]
		if r == s.c.Rank() {
			s.low, s.places = int32(from<<shift), append(s.places[:0], make([]int32, (to-from)<<shift+1)...)
		}
		from = to
	}
	var err error
	s.owned, _, err = collectives.AlltoallAppend(s.c, s.owned[:0], parts)
	return err
}

// count fills in places, which exchange left zero.
func (s *sorter) count() (err error) {
	for _, key := range s.owned {
		s.places[key-s.low+1]++
	}
	s.places[0], err = collectives.ExscanOne(s.c, int32(len(s.owned)), collectives.Sum)
	accumulate(s.places)
	return err
}

// accumulate turns counts into running totals.
func accumulate(counts []int32) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}

// verifyProbes is the benchmark's partial verification. One process knows each probe's key, and one its place.
// The others put in zero, so a sum tells all.
func (s *sorter) verifyProbes(round int) error {
	var keys, places [len(s.probes)]int32
	for i, p := range s.probes {
		if key := s.key(p.index); key != nil {
			keys[i] = *key
		}
	}
	if err := collectives.Allreduce(s.c, keys[:], keys[:], collectives.Sum); err != nil {
		return err
	}
	for i, key := range keys {
		if v := int(key - s.low); 0 <= v && v < len(s.places)-1 {
			places[i] = s.places[v]
		}
	}
	if err := collectives.Allreduce(s.c, places[:], places[:], collectives.Sum); err != nil {
		return err
	}
	for i, p := range s.probes {
		if want := p.placeIn(round); int(places[i]) != want {
			return fmt.Errorf("%w: round %d put the key with index %d in place %d, not %d", errVerify, round, p.index, places[i], want)
		}
	}
	return nil
}

// verifyOrder is the full verification. It puts each key in its place, and checks that they ascend and that none is lost.
func (s *sorter) verifyOrder() error {
	sorted, next := make([]int32, len(s.owned)), slices.Clone(s.places)
	var largest int32
	for _, key := range s.owned {
		sorted[next[key-s.low]-s.places[0]] = key
		next[key-s.low]++
		largest = max(largest, key)
	}
	before, err := collectives.ExscanOne(s.c, largest, collectives.Max)
	if err != nil {
		return err
	}
	good := 0
	for _, key := range sorted {
		if before <= key {
			good++
		}
		before = key
	}
	if good, err = collectives.AllreduceOne(s.c, good, collectives.Sum); err != nil {
		return err
	}
	if good != s.keys {
		return fmt.Errorf("%w: %d of %d keys are in order", errVerify, good, s.keys)
	}
	return nil
}
