package mpi

import (
	"math/bits"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/internal/coll"
)

// An int128 is Fortran's INTEGER(16) or LOGICAL(16), on a little-endian processor.
type int128 struct{ low, high uint64 }

func (a int128) less(b int128) bool {
	return int64(a.high) < int64(b.high) || a.high == b.high && a.low < b.low
}

func op128(f func(a, b int128) int128) coll.Op[int128] { return coll.Op[int128](collectives.Func(f)) }

func logicalOps128() map[handle]coll.Op[int128] {
	op := func(f func(a, b bool) bool) coll.Op[int128] {
		return op128(func(a, b int128) int128 { return int128{low: uint64(number(f(a != int128{}, b != int128{})))} })
	}
	return map[handle]coll.Op[int128]{MPI_LAND: op(and), MPI_LOR: op(or), MPI_LXOR: op(xor)}
}

func integerOps128() map[handle]coll.Op[int128] {
	pick := func(greater bool) coll.Op[int128] {
		return op128(func(a, b int128) int128 {
			if a.less(b) == greater {
				return b
			}
			return a
		})
	}
	return map[handle]coll.Op[int128]{
		MPI_MIN: pick(false), MPI_MAX: pick(true),
		MPI_SUM: op128(func(a, b int128) int128 {
			low, carry := bits.Add64(a.low, b.low, 0)
			return int128{low, a.high + b.high + carry}
		}),
		MPI_PROD: op128(func(a, b int128) int128 {
			high, low := bits.Mul64(a.low, b.low)
			return int128{low, high + a.low*b.high + a.high*b.low}
		}),
		MPI_BAND: op128(func(a, b int128) int128 { return int128{a.low & b.low, a.high & b.high} }),
		MPI_BOR:  op128(func(a, b int128) int128 { return int128{a.low | b.low, a.high | b.high} }),
		MPI_BXOR: op128(func(a, b int128) int128 { return int128{a.low ^ b.low, a.high ^ b.high} }),
	}
}
