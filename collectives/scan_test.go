package collectives_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/check"
	"github.com/shmpi/shmpi/internal/coll"
)

// A matrix is 2x2 over the integers mod 2^16, whose product does not commute. The spare
// element makes its size no divisor of a cache line.
type matrix [5]uint16

var product = collectives.Func(func(a, b matrix) matrix {
	return matrix{a[0]*b[0] + a[1]*b[2], a[0]*b[1] + a[1]*b[3], a[2]*b[0] + a[3]*b[2], a[2]*b[1] + a[3]*b[3], a[4]*3 + b[4]}
})

func randomMatrix(r *rand.Rand) (m matrix) {
	for i := range m {
		m[i] = uint16(r.Uint32())
	}
	return m
}

// randomFloat mixes magnitudes, so that any regrouping of a sum shows in its bits.
func randomFloat(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(60)) }

// operand is what a rank puts in, which every rank can work out.
func operand[T any](rank, n int, draw func(*rand.Rand) T) []T {
	r, v := rand.New(rand.NewPCG(uint64(rank), uint64(n))), make([]T, n)
	for i := range v {
		v[i] = draw(r)
	}
	return v
}

// serial folds the operands of the first ranks, one element at a time.
func serial[T any](ranks, n int, draw func(*rand.Rand) T, op collectives.Op[T]) []T {
	sum := operand(0, n, draw)
	for rank := 1; rank < ranks; rank++ {
		for i, v := range operand(rank, n, draw) {
			op(sum[i:i+1], sum[i:i+1], []T{v})
		}
	}
	return sum
}

func testScans[T comparable](t *testing.T, c *comm.Comm, n int, draw func(*rand.Rand) T, op collectives.Op[T]) {
	for _, exclusive := range []bool{false, true} {
		for variant := range 4 {
			inPlace, blocking := variant&1 != 0, variant&2 != 0
			src, dst := operand(c.Rank(), n, draw), operand(-1, n, draw)
			if inPlace {
				dst = src
			}
			scan, iscan, want := collectives.Scan[T], collectives.Iscan[T], serial(c.Rank()+1, n, draw, op)
			if exclusive {
				if scan, iscan, want = collectives.Exscan[T], collectives.Iexscan[T], slices.Clone(dst); c.Rank() > 0 {
					want = serial(c.Rank(), n, draw, op)
				}
			}
			if blocking {
				check.OK(t, scan(c, dst, src, op))
			} else {
				check.Must(iscan(c, dst, src, op).Wait())
			}
			if !slices.Equal(dst, want) {
				t.Fatalf("%d of %T, exclusive %v, in place %v: wrong result", n, *new(T), exclusive, inPlace)
			}
		}
	}
}

func TestScansEqualASerialLoop(t *testing.T) {
	defaults := coll.Limits
	for ranks := 1; ranks <= 9; ranks++ {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				for _, oneHop := range []int{defaults.Fold, 0, math.MaxInt} {
					for _, tiny := range []bool{false, true} {
						coll.Limits = defaults
						coll.Limits.Fold = oneHop
						lengths := []int{0, 1, 3, 4, 5, 255, 256, 257, 511, 512, 513, 5000}
						if tiny { // many pieces through a stage of few
							coll.Limits.LeastPiece, coll.Limits.PiecesPerL2, coll.Limits.WindowsPerL2 = 16, 8192, 2048
							lengths = []int{2, 9, 150}
						}
						for _, n := range lengths {
							testScans(t, world, n, randomFloat, collectives.Sum)
							testScans(t, world, n, randomMatrix, product)
						}
					}
				}
			})
		})
	}
}

func TestScanOfLongVectorsAndLargeElements(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		testScans(t, world, 100001, randomFloat, collectives.Sum)
		type large [9000]int32
		testScans(t, world, 3, func(r *rand.Rand) large { return large{0: r.Int32(), 8999: r.Int32()} },
			collectives.Func(func(a, b large) large { return large{0: a[0]*3 + b[0], 8999: a[8999] - b[8999]} }))
	})
}

func TestSingleValues(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		check.Equal(t, check.Must(collectives.ScanOne(world, world.Rank()+1, collectives.Sum)), []int{1, 3, 6, 10}[world.Rank()])
		check.Equal(t, check.Must(collectives.ExscanOne(world, world.Rank()+2, collectives.Prod)), []int{0, 2, 6, 24}[world.Rank()])
	})
}

func TestAnEarlyRankRunsAheadOfItsSlots(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		for i := range 3000 {
			v := slices.Repeat([]int{i}, 1+i%40)
			check.OK(t, collectives.Scan(world, v, v, collectives.Sum))
			check.Equal(t, v[len(v)-1], i*(world.Rank()+1))
		}
	})
}

func TestManyRanksTouchLittleMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("starts 256 processes")
	}
	commtest.Run(t, 256, func(t *testing.T, world *comm.Comm) {
		check.Equal(t, check.Must(collectives.ScanOne(world, 1, collectives.Sum)), world.Rank()+1)
		v := slices.Repeat([]int{1}, 1<<17)
		check.OK(t, collectives.Scan(world, v, v, collectives.Sum))
		check.Equal(t, v[len(v)-1], world.Rank()+1)
		check.OK(t, collectives.Barrier(world))
		if world.Rank() == 0 && check.SharedMemory(t) > 256<<20 {
			t.Errorf("%d KiB for each rank", check.SharedMemory(t)>>18)
		}
	})
}
