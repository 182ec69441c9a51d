package main

import (
	"errors"

	"github.com/shmpi/shmpi/comm"
)

// A shape gives the lengths of a rank's src and dst for messages of n elements.
// A buffer that the rank does not use is empty, so that no time goes into writing or reading it.
type shape func(n, rank, ranks int) (src, dst int)

func oneEach(n, _, _ int) (src, dst int)            { return n, n }
func windowEach(n, _, _ int) (src, dst int)         { return n * window(n), n * window(n) }
func fromRoot(n, rank, _ int) (src, dst int)        { return atRoot(n, rank), n - atRoot(n, rank) }
func toRoot(n, rank, _ int) (src, dst int)          { return n, atRoot(n, rank) }
func allFromRoot(n, rank, ranks int) (src, dst int) { return atRoot(n*ranks, rank), n }
func allToRoot(n, rank, ranks int) (src, dst int)   { return n, atRoot(n*ranks, rank) }
func allToOne(n, _, ranks int) (src, dst int)       { return n * ranks, n }
func oneToAll(n, _, ranks int) (src, dst int)       { return n, n * ranks }
func allToAll(n, _, ranks int) (src, dst int)       { return n * ranks, n * ranks }

func atRoot(n, rank int) int {
	if rank != root {
		return 0
	}
	return n
}

// window is how many messages of a stream are in flight: 64, or what fits in 64 MiB.
func window(n int) int { return max(1, min(64, 64<<20/elemSize/max(n, 1))) }

// makeBuffers sets src and dst. Call freeBuffers after it, even if it fails.
func (b *bench) makeBuffers(lengths shape) (err error) {
	src, dst := lengths(b.n, b.rank, b.size)
	if b.src, err = b.newBuffer(src); err == nil {
		b.dst, err = b.newBuffer(dst)
	}
	return err
}

func (b *bench) newBuffer(n int) (buf []float64, err error) {
	if b.opts.alloc {
		buf, err = comm.Alloc[float64](n)
	} else {
		buf = make([]float64, n)
	}
	// Written, not merely made: untouched memory reads from one shared page of zeros.
	for i := range buf {
		buf[i] = 1
	}
	return buf, err
}

func (b *bench) freeBuffers() (err error) {
	if b.opts.alloc {
		err = errors.Join(comm.Free(b.src), comm.Free(b.dst))
	}
	b.src, b.dst = nil, nil
	return err
}
