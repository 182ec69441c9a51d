package main

import (
	"encoding/binary"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/elem"
)

const root = 0

type collectiveCall[T byte | float64] func(c *comm.Comm, dst, src []T) error

func withSum(call func(*comm.Comm, []float64, []float64, collectives.Op[float64]) error) collectiveCall[float64] {
	return func(c *comm.Comm, dst, src []float64) error { return call(c, dst, src, collectives.Sum) }
}

// collective times call and the reading of its result. An untimed barrier comes
// before each call, or early ranks would run ahead and overlap the rounds.
func collective[T byte | float64](name, about string, buffers shape, call collectiveCall[T]) *benchCase {
	run := func(b *bench, rounds int) (float64, error) {
		dst, src := elem.Slice[T](b.dst), elem.Slice[T](b.src)
		var total time.Duration
		for round := range rounds {
			produce(b.src, round)
			if err := collectives.Barrier(b.world); err != nil {
				return 0, err
			}
			start := now()
			if err := call(b.world, dst, src); err != nil {
				return 0, err
			}
			b.consume(b.dst)
			total += now() - start
		}
		return mean(total, rounds), nil
	}
	return &benchCase{name: name, about: about, ranks: 2, buffers: buffers, run: run, rate: byteRate, unit: binary.Size(T(0))}
}

func bcast(c *comm.Comm, dst, src []byte) error {
	if c.Rank() == root {
		return collectives.Bcast(c, src, root)
	}
	return collectives.Bcast(c, dst, root)
}

func reduce(c *comm.Comm, dst, src []float64) error {
	return collectives.Reduce(c, dst, src, collectives.Sum, root)
}

func reduceScatter(c *comm.Comm, dst, src []float64) error {
	return collectives.ReduceScatter(c, dst, src, nil, collectives.Sum)
}

func gather(c *comm.Comm, dst, src []byte) error  { return collectives.Gather(c, dst, src, root) }
func scatter(c *comm.Comm, dst, src []byte) error { return collectives.Scatter(c, dst, src, root) }
