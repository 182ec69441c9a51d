package main

import (
	"time"

	"github.com/shmpi/shmpi/collectives"
)

// A step is some 20 µs of arithmetic and an Allreduce. Whatever the runtime's own threads take from a
// rank's core after a sleep shows as a gap between the two cases here.
const (
	stepLength    = 20_000
	stepsPerRound = 100
)

func steadySteps(b *bench, rounds int) (float64, error) { return steps(b, rounds, 0) }

func stepsAfterSleep(b *bench, rounds int) (float64, error) { return steps(b, rounds, pause) }

func steps(b *bench, rounds int, sleep time.Duration) (float64, error) {
	var total time.Duration
	for range rounds {
		block(sleep)
		if err := collectives.Barrier(b.world); err != nil {
			return 0, err
		}
		start := now()
		for range stepsPerRound {
			x := b.sink
			for i := range uint64(stepLength) {
				x = x*x + i
			}
			var err error
			if b.sink, err = collectives.AllreduceOne(b.world, x, collectives.Sum); err != nil {
				return 0, err
			}
		}
		total += now() - start
	}
	return mean(total, rounds*stepsPerRound), nil
}
