package main

import (
	"encoding/binary"
	"errors"
	"math"
	"net"
	"slices"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

const (
	elemSize = 8 // reductions are of float64
	lineSize = 64
	// Ranks sleep before each batch, as programs do. A loop that never rests would hide what waking costs.
	pause = 10 * time.Millisecond
)

// A bench is one rank's state.
type bench struct {
	world      *comm.Comm
	rank, size int
	opts       *options
	line       *line
	tls        net.Conn // nil until needed

	n        int // bytes in a message
	src, dst []byte
	blocks   [][]float64 // what src and dst lie in
	sink     uint64      // keeps consume's loads from being optimised away
}

// A result is the batches of one case at one size.
type result struct {
	*benchCase
	bytes, worldSize, rounds int
	batches                  []batch
	baseline                 *result // nil if the case has none
}

// A batch is the slowest rank's figure, and the bare line's nanoseconds either side of it (0 if unknown).
type batch struct{ figure, lineBefore, lineAfter float64 }

func (b *bench) measure(c *benchCase, bytes int) (r result, err error) {
	unit := max(c.unit, 1)
	b.n = bytes / unit * unit
	r = result{benchCase: c, bytes: b.n, worldSize: b.size}
	if c.buffers != nil {
		defer func() { err = errors.Join(err, b.freeBuffers()) }()
		if err := b.makeBuffers(c.buffers, (b.opts.offset+unit-1)/unit*unit); err != nil {
			return r, err
		}
	}
	if c.backlog != nil && b.rank < 2 {
		var drain func() error
		if drain, err = c.backlog(b); err != nil {
			return r, err
		}
		defer func() {
			if err == nil {
				err = drain()
			}
		}()
	}
	contenders := []*result{&r}
	if c.baseline != nil {
		plain := *c
		plain.run, plain.baseline = c.baseline, nil
		r.baseline = &result{benchCase: &plain, bytes: r.bytes, worldSize: r.worldSize}
		contenders = append(contenders, r.baseline)
	}
	for _, each := range contenders {
		if each.rounds, err = b.calibrate(each.benchCase); err != nil {
			return r, err
		}
	}
	for i := 0; i < b.opts.count*len(contenders) && err == nil; i++ {
		err = b.addBatch(contenders[i%len(contenders)])
	}
	return r, err
}

func (b *bench) addBatch(r *result) error {
	if r.fixedRounds == 0 {
		block(pause)
		if _, _, err := b.runBatch(r.benchCase, r.rounds/3+1); err != nil { // refills the caches
			return err
		}
	}
	before := b.line.sample()
	figure, _, err := b.runBatch(r.benchCase, r.rounds)
	if err == nil {
		r.batches = append(r.batches, batch{figure, before, b.line.sample()})
	}
	return err
}

// gain is the median ratio of the baseline's figure to ours, in batches that ran side by side.
func (r *result) gain() float64 {
	var ratios []float64
	for i, ours := range r.batches {
		ratios = append(ratios, r.baseline.batches[i].figure/ours.figure)
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}

// calibrate warms the case up, and finds how many rounds fill a batch.
func (b *bench) calibrate(c *benchCase) (int, error) {
	if c.fixedRounds > 0 {
		return c.fixedRounds, nil
	}
	// The first round faults pages in, so its time says nothing.
	if _, _, err := b.runBatch(c, 1); err != nil {
		return 0, err
	}
	for rounds := 1; ; rounds *= 4 {
		_, took, err := b.runBatch(c, rounds)
		if err != nil {
			return 0, err
		}
		if share := took / float64(b.opts.batch); share >= 0.25 {
			return max(1, int(float64(rounds)/share)), nil
		}
	}
}

// runBatch returns, on every rank, the largest figure and the longest run in nanoseconds.
func (b *bench) runBatch(c *benchCase, rounds int) (figure, took float64, err error) {
	if err := collectives.Barrier(b.world); err != nil {
		return 0, 0, err
	}
	start := now()
	if figure, err = c.run(b, rounds); err != nil {
		return 0, 0, err
	}
	worst := []float64{figure, float64(now() - start)}
	err = maxOverRanks(b.world, worst)
	return worst[0], worst[1], err
}

func maxOverRanks(c *comm.Comm, values []float64) error {
	return collectives.Allreduce(c, values, values, collectives.Max)
}

// produce dirties every cache line of buf, at the least cost.
func produce(buf []byte, round int) {
	// Whole words, since a wide load stalls behind a narrow store.
	v, i := math.Float64bits(float64(round)), 0
	for ; i+elemSize <= len(buf); i += lineSize {
		binary.NativeEndian.PutUint64(buf[i:i+elemSize], v)
	}
	if i < len(buf) {
		buf[i] = byte(round)
	}
}

// consume reads from every cache line of buf.
func (b *bench) consume(buf []byte) {
	var sum uint64
	for i := 0; i < len(buf); i += lineSize {
		sum += uint64(buf[i])
	}
	b.sink = sum
}

var epoch = time.Now()

// now reads only the monotonic clock, which is half the cost of time.Now.
func now() time.Duration { return time.Since(epoch) }

func mean(total time.Duration, count int) float64 { return float64(total) / float64(count) }
