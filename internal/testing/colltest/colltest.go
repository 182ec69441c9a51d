// Package colltest compares every collective with a serial reference, on any communicator.
//
// Its functions are collective: all members call them with the same arguments, and so draw the same cases.
package colltest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// CheckAlgorithms is [Check] on a duplicate of c under each of the [Tunings].
func CheckAlgorithms(t testing.TB, c *comm.Comm, seed uint64) {
	t.Helper()
	for i, tuning := range Tunings {
		tuning.With(func() {
			dup := check.Must(c.Dup())
			Check(t, dup, seed+uint64(i)<<32)
			check.OK(t, dup.Free())
		})
	}
}

// Check makes every call that c allows, at lengths around each of the current coll.Limits. Roots take turns. Chance picks the
// element type, and whether a call blocks, is in place, and uses comm.Alloc; for the last two, ranks may differ.
func Check(t testing.TB, c *comm.Comm, seed uint64) {
	t.Helper()
	lengths := thresholds(members(c))
	s := newSuite(t, c, seed, slices.Max(lengths))
	for _, bytes := range lengths {
		for extra := -1; extra <= 1; extra++ {
			switch s.common.IntN(3) {
			case 0:
				everyCall(s, Floats, bytes/8+extra)
			case 1:
				everyCall(s, Matrices, bytes/10+extra)
			default:
				everyCall(s, Bytes, bytes+extra)
			}
		}
	}
	s.close()
}

// CheckLength makes every call that c allows, once, with operands or blocks of n elements.
func CheckLength[T comparable](t testing.TB, c *comm.Comm, seed uint64, e Element[T], n int) {
	t.Helper()
	s := newSuite(t, c, seed, n*elem.Of[T]().Size)
	everyCall(s, e, n)
	s.close()
}

// thresholds are the lengths of an operand, in bytes, at which something changes for p members.
func thresholds(p int) []int {
	const inLine = 32 // what a slot holds itself
	l := &coll.Limits
	all := []int{0, inLine, inLine / p, l.Direct, l.Direct / p, l.FlatReduce / max(p-1, 1), l.CrowdedFlatReduce / 4 / max(p-1, 1), l.TreeReduce / p, l.TreeScatter / p, l.TreeScatter / p / p, l.LeastPiece, l.LeastZeroCopy}
	all = slices.DeleteFunc(all, func(n int) bool { return n < 0 || n > 1<<20 })
	if l.LeastPiece <= smallPiece {
		all = append(all, 32*smallPiece) // many times round a staging buffer
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// An Element is a type to test with.
type Element[T comparable] struct {
	From func(bits uint64) T
	Op   collectives.Op[T]
}

// A Matrix is 2x2 over the integers mod 2^16. The spare element makes its size no divisor of a cache line.
type Matrix [5]uint16

var (
	// Floats mix magnitudes, so that any regrouping of a sum shows in its bits.
	Floats = Element[float64]{
		func(bits uint64) float64 { return math.Float64frombits(bits&^(0x7e0<<52) | 0x400<<52) },
		collectives.Sum[float64],
	}
	// Matrices have a product that does not commute.
	Matrices = Element[Matrix]{
		func(bits uint64) Matrix {
			// The determinant is odd, so a long product does not decay to zero.
			return Matrix{uint16(bits) | 1, uint16(bits>>12) &^ 1, uint16(bits >> 24), uint16(bits>>36) | 1, uint16(bits >> 48)}
		},
		collectives.Func(func(a, b Matrix) Matrix {
			return Matrix{a[0]*b[0] + a[1]*b[2], a[0]*b[1] + a[1]*b[3], a[2]*b[0] + a[3]*b[2], a[2]*b[1] + a[3]*b[3], a[4]*3 + b[4]}
		}),
	}
	// Bytes have an operator that neither commutes nor associates.
	Bytes = Element[byte]{
		func(bits uint64) byte { return byte(bits >> 56) },
		collectives.Func(func(a, b byte) byte { return a*3 + b }),
	}
)

// A suite is one rank's state in a series of trials.
type suite struct {
	t           testing.TB
	c           *comm.Comm
	seed        uint64
	common, own *rand.Rand // common draws the same on all ranks
	rounds      int

	// The two groups of an intercommunicator are sides 0 and 1. Otherwise there is only side 0.
	side, otherSide int
	others          int // ranks on the other side
	neighbourhoods  []neighbourhood
	arena           []byte // from comm.Alloc
}

// newSuite returns a suite for blocks of about that many bytes.
func newSuite(t testing.TB, c *comm.Comm, seed uint64, longest int) *suite {
	s := &suite{t: t, c: c, seed: seed, common: rand.New(rand.NewPCG(seed, 0)), others: c.Size()}
	if c.IsInter() {
		merged := check.Must(c.Merge(false))
		if merged.Rank() != c.Rank() {
			s.side = 1
		}
		s.otherSide, s.others = 1-s.side, c.RemoteSize()
		check.OK(t, merged.Free())
	} else {
		s.neighbourhoods = []neighbourhood{s.grid(), s.graph()}
	}
	s.own = rand.New(rand.NewPCG(seed, uint64(1+s.side+2*c.Rank())))
	s.rounds = s.common.IntN(members(s.c))
	s.arena = check.Must(comm.Alloc[byte](2 * max(members(c), 4) * (longest + 256)))
	return s
}

func (s *suite) close() {
	for _, n := range s.neighbourhoods {
		check.OK(s.t, n.c.Free())
	}
	check.OK(s.t, comm.Free(s.arena))
}

func members(c *comm.Comm) int {
	if c.IsInter() {
		return c.Size() + c.RemoteSize()
	}
	return c.Size()
}

// A role is this rank's part in a call with a root.
type role struct {
	arg        int // what it passes as the root
	rank       int // of the root, on its side
	root, leaf bool
}

// role gives each member its turn as the root, one in every round.
func (s *suite) role() role {
	rank, side := s.rounds%members(s.c), 0
	if !s.c.IsInter() {
		return role{rank, rank, rank == s.c.Rank(), true}
	}
	if first := []int{s.c.Size(), s.others}[s.side]; rank >= first {
		rank, side = rank-first, 1
	}
	switch {
	case side != s.side:
		return role{rank, rank, false, true}
	case rank == s.c.Rank():
		return role{comm.Root, rank, true, false}
	default:
		return role{comm.ProcNull, rank, false, false}
	}
}
