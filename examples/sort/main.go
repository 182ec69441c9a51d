// Sort puts 64-bit keys in order across the ranks, checks the result, and prints how long the sort took:
//
//	go run ./examples/sort [-n RANKS] [-keys N] [-dist uniform|skewed|few|equal|ascending|descending]
//
// It is a radix sort that moves each key between ranks once. The ranks deal their keys into common buckets,
// swap the buckets, and sort each in cache. Every rank ends with as many keys as it began with, however skewed or alike they are.
//
// A key depends only on its index, so any number of ranks sorts the same keys, and by the same steps.
// The time is the slowest rank's. It leaves out making the keys and checking them.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

const maxKeys = 1 << 30 // each takes 16 bytes, and up to 24 if most fall in one bucket

func main() {
	ranks := flag.Int("n", 0, "ranks to start; 0 means one for each core")
	total := flag.Int("keys", 1<<24, "keys on all ranks together")
	dist := flag.String("dist", "uniform", "uniform, skewed, few, equal, ascending or descending")
	if flag.Parse(); flag.NArg() > 0 || *total < 0 || *total > maxKeys || distributions[*dist] == nil {
		log.Fatalf("usage: sort [-n RANKS] [-keys 0..%d] [-dist uniform|skewed|few|equal|ascending|descending]", maxKeys)
	}
	comm.RunN(*ranks, func(world *comm.Comm) error {
		lo, hi := world.Share(*total)
		keys := generate(distributions[*dist], lo, hi)
		before := fingerprint(keys)
		if err := collectives.Barrier(world); err != nil {
			return err
		}
		start := time.Now()
		keys, err := sortKeys(world, keys)
		if err != nil {
			return err
		}
		took, err := collectives.AllreduceOne(world, time.Since(start), collectives.Max)
		if err = cmp.Or(err, verify(world, keys, hi-lo, before)); err == nil && world.Rank() == 0 {
			fmt.Printf("sorted %d keys (%s) with -n %d in %.6f s, %.1f million keys/s; order, keys and balance checked\n",
				*total, *dist, world.Size(), took.Seconds(), float64(*total)/1e6/took.Seconds())
		}
		return err
	})
}

// verify gives every rank the same verdict on the sorted keys. n and before are the length and the fingerprint of its input.
func verify(world *comm.Comm, keys []uint64, n int, before uint64) error {
	low, high := extremes(keys)
	highestBefore, scanErr := collectives.ExscanOne(world, high, collectives.Max)
	change, err := collectives.AllreduceOne(world, fingerprint(keys)-before, collectives.Sum)
	switch err = cmp.Or(scanErr, err); {
	case err != nil:
	case low < highestBefore || !slices.IsSorted(keys):
		err = errors.New("the keys are out of order")
	case change != 0:
		err = errors.New("the sorted keys are not those that went in")
	case len(keys) != n:
		err = fmt.Errorf("it holds %d keys, and its share is %d", len(keys), n)
	}
	return collectives.FirstError(world, err)
}
