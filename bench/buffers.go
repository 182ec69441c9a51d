package main

import (
	"errors"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/elem"
)

// A shape gives the lengths of a rank's src and dst for messages of n bytes.
// A buffer that the rank does not use is empty, so that no time goes into writing or reading it.
type shape func(n, rank, ranks int) (src, dst int)

func oneEach(n, _, _ int) (src, dst int)            { return n, n }
func twoEach(n, _, _ int) (src, dst int)            { return 2 * n, 2 * n }
func oneWord(_, _, _ int) (src, dst int)            { return elemSize, elemSize }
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
func window(n int) int { return max(1, min(64, 64<<20/max(n, 1))) }

// makeBuffers sets src and dst, offset bytes into their blocks. Call freeBuffers after it, even if it fails.
func (b *bench) makeBuffers(lengths shape, offset int) (err error) {
	src, dst := lengths(b.n, b.rank, b.size)
	if b.src, err = b.newBuffer(src, offset); err == nil {
		b.dst, err = b.newBuffer(dst, offset)
	}
	return err
}

func (b *bench) newBuffer(n, offset int) (_ []byte, err error) {
	var block []float64
	if words := (offset + n + elemSize - 1) / elemSize; !b.opts.alloc {
		block = make([]float64, words)
	} else if block, err = comm.Alloc[float64](words); err != nil {
		return nil, err
	}
	b.blocks = append(b.blocks, block)
	// Written, not merely made: untouched memory reads from one shared page of zeros.
	for i := range block {
		block[i] = 1
	}
	return elem.Bytes(block)[offset:][:n], nil
}

func (b *bench) freeBuffers() (err error) {
	if b.opts.alloc {
		for _, block := range b.blocks {
			err = errors.Join(err, comm.Free(block))
		}
	}
	b.src, b.dst, b.blocks = nil, nil, nil
	return err
}
