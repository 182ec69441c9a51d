package main

import (
	"errors"

	"github.com/shmpi/shmpi/comm"
)

// ends is latency between the first rank and the last, which the launcher puts furthest apart.
// Every other rank has talked to both, and waits.
func ends(b *bench, rounds int) (float64, error) {
	last, color := b.size-1, comm.Undefined
	if b.rank == 0 || b.rank == last {
		color = 0
	}
	pair, err := b.world.Split(color, 0)
	if err != nil || pair == nil {
		for _, end := range []int{0, last} {
			err = errors.Join(err, comm.Send[byte](b.world, nil, end, tagControl))
		}
		return 0, err
	}
	for range b.size - 2 {
		if _, err := comm.Recv[byte](b.world, nil, comm.AnySource, tagControl); err != nil {
			return 0, err
		}
	}
	two := *b
	two.world, two.rank = pair, pair.Rank()
	// The first run lets the others fall asleep.
	const settle = 20_000
	_, settleErr := latency(&two, settle/(1+len(b.src)/1024))
	figure, err := latency(&two, max(rounds, settle/(1+len(b.src)/1024)))
	return figure, errors.Join(settleErr, err, pair.Free())
}
