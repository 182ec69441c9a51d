package coll

import (
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/simd"
)

const (
	first, second = transport.First, transport.Second
	lineSize      = transport.LineSize
)

// pieces cuts a length into equal pieces and a shorter last one. An empty length has one empty piece.
type pieces struct{ length, size, count int }

// cut divides length bytes into pieces, as soon as that pays. Each is a multiple of unit, and
// short enough that sideBySide of them fit in one item of a lane.
func (l *layout) cut(c *Call, length, unit, sideBySide int) pieces {
	if length <= Limits.LeastPiece {
		return pieces{length, length, 1}
	}
	const enough = 4 // with fewer, too much of the time goes to filling the pipeline
	count := min(enough, (length+Limits.LeastPiece-1)/Limits.LeastPiece)
	size := ((length+count-1)/count + lineSize - 1) &^ (lineSize - 1)
	if l.flat && kinds[c.Kind].flow == amongAll {
		size = length // all are writing, so none is waiting for the first piece
	}
	if longest := longestPiece(sideBySide) &^ (lineSize - 1); size > longest {
		size = max(longest, Limits.LeastPiece/4)
	}
	size = max(size-size%unit, unit)
	return pieces{length, size, (length + size - 1) / size}
}

func longestPiece(sideBySide int) int { return min(Limits.LongestPiece, Limits.Staging/2/sideBySide) }

// of returns piece i of buf, which may be shorter than the length.
func (p *pieces) of(buf []byte, i int) []byte {
	return buf[min(i*p.size, len(buf)):min((i+1)*p.size, len(buf))]
}

// part is piece i as a whole item.
func (p *pieces) part(i int) transport.Part {
	return transport.Part{N: min(p.size, p.length-i*p.size), Origin: i * p.size}
}

// place copies src to dst, unless it is there already.
func place(dst, src []byte) {
	if elem.Offset(dst, src) != 0 {
		simd.Copy(dst, src)
	}
}
