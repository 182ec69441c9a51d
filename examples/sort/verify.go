package main

import (
	"errors"
	"slices"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

var (
	errOrder   = errors.New("the keys are out of order")
	errKeys    = errors.New("the sorted keys are not those that went in")
	errBalance = errors.New("a rank holds more or less than its share of the keys")
)

// fingerprint hashes keys without regard to their order. The fingerprints of parts add up to that of the whole.
func fingerprint(keys []uint64) (sum uint64) {
	for _, key := range keys {
		sum += mix(key)
	}
	return sum
}

// verify gives every rank the same verdict on the sorted keys. before is the fingerprint of this rank's input.
func verify(world *comm.Comm, all shares, keys []uint64, before uint64) error {
	low, high := extremes(keys)
	highestBefore, err := collectives.ExscanOne(world, high, collectives.Max)
	if err != nil {
		return err
	}
	const order, content, balance = 0, 1, 2
	faults := make([]uint64, 3)
	if low < highestBefore || !slices.IsSorted(keys) {
		faults[order] = 1
	}
	faults[content] = fingerprint(keys) - before
	if len(keys) != all.length(world.Rank()) {
		faults[balance] = 1
	}
	if err := collectives.Allreduce(world, faults, faults, collectives.Sum); err != nil {
		return err
	}
	switch {
	case faults[order] != 0:
		return errOrder
	case faults[content] != 0:
		return errKeys
	case faults[balance] != 0:
		return errBalance
	}
	return nil
}
