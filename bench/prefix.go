package main

import (
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/elem"
)

// timePrefix times calls back to back. No rank reads what another has written, so there is nothing to produce or consume.
func timePrefix(call func(c *comm.Comm, dst, src []int64) error) func(*bench, int) (float64, error) {
	return func(b *bench, rounds int) (float64, error) {
		dst, src := elem.Slice[int64](b.dst), elem.Slice[int64](b.src)
		start := now()
		for range rounds {
			if err := call(b.world, dst, src); err != nil {
				return 0, err
			}
		}
		return mean(now()-start, rounds), nil
	}
}

func prefixSum(c *comm.Comm, dst, src []int64) error {
	_, err := collectives.PrefixSum(c, dst, src)
	return err
}

// prefixSumInSteps is what a program does without PrefixSum: a local scan, an Exscan, and a pass that adds the offset.
func prefixSumInSteps(c *comm.Comm, dst, src []int64) error {
	var sum int64
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i], sum = sum, sum+v
	}
	offset, err := collectives.ExscanOne(c, sum, collectives.Sum)
	for i := range dst {
		dst[i] += offset
	}
	return err
}
