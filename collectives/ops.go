package collectives

import (
	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/simd"
)

// An Op combines two vectors: it sets dst[i] = lower[i] op upper[i], where lower
// comes from the lower ranks. The slices have one length, and dst may be either input.
//
// A collective calls its Op on any part of the data, any number of times, on any
// rank and goroutine. So an Op must be pure, keep no slice, and call nothing in
// this module. It need not commute, because ranks are always combined in order.
//
// If an Op panics, its call fails on the other ranks. The panic comes out of whichever call was advancing
// it, and a send or receive that is cut short in that way goes on using its buffer.
//
// Pass a built-in Op by name, as in Scan(c, dst, src, Sum); T is inferred. They use
// vector instructions where the processor has them, for named types too.
type Op[T any] func(dst, lower, upper []T)

// Integer is the types that the bit operators take.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is the numbers that have an order.
type Real interface{ Integer | ~float32 | ~float64 }

// Number is the types that [Sum] and [Prod] take.
type Number interface {
	Real | ~complex64 | ~complex128
}

// A Loc is a value and where it was found, for [MinLoc] and [MaxLoc].
type Loc[T Real] struct {
	Value T
	Index int
}

// many calls f. The inliner charges less for this than for the call in f, so an
// operator still fits into its own function value, and one element costs a single
// call where it would cost two. That halves its time.
func many(f func()) { f() }

// Sum adds. Integers wrap around.
func Sum[T Number](dst, lower, upper []T) {
	if len(dst) == 1 {
		dst[0] = lower[0] + upper[0]
		return
	}
	many(func() { simd.Sum(dst, lower, upper) })
}

// Prod multiplies. Integers wrap around. A complex product has the same bits on
// every processor: its four real products are rounded to float64 before they are
// added, even where Go's * would fuse the two steps.
func Prod[T Number](dst, lower, upper []T) { simd.Prod(dst, lower, upper) }

// Min keeps the smaller value. As with Go's min, a NaN wins, and -0 is below +0.
func Min[T Real](dst, lower, upper []T) {
	if len(dst) == 1 {
		dst[0] = min(lower[0], upper[0])
		return
	}
	many(func() { simd.Min(dst, lower, upper) })
}

// Max keeps the larger value. As with Go's max, a NaN wins, and +0 is above -0.
func Max[T Real](dst, lower, upper []T) {
	if len(dst) == 1 {
		dst[0] = max(lower[0], upper[0])
		return
	}
	many(func() { simd.Max(dst, lower, upper) })
}

// MinLoc keeps the Loc with the smaller Value, and on a tie the one with the
// smaller Index. A NaN wins, as in [Min]; two NaNs tie, and so do -0 and +0.
func MinLoc[T Real](dst, lower, upper []Loc[T]) {
	for i := range dst {
		a, b := lower[i], upper[i]
		if coll.Wins(false, b.Value, b.Index, a.Value, a.Index) {
			a = b
		}
		dst[i] = a
	}
}

// MaxLoc is [MinLoc] for the larger Value. A tie still goes to the smaller Index.
func MaxLoc[T Real](dst, lower, upper []Loc[T]) {
	for i := range dst {
		a, b := lower[i], upper[i]
		if coll.Wins(true, b.Value, b.Index, a.Value, a.Index) {
			a = b
		}
		dst[i] = a
	}
}

// BitAnd is the operator &.
func BitAnd[T Integer](dst, lower, upper []T) {
	if len(dst) == 1 {
		dst[0] = lower[0] & upper[0]
		return
	}
	many(func() { simd.And(dst, lower, upper) })
}

// BitOr is the operator |.
func BitOr[T Integer](dst, lower, upper []T) {
	if len(dst) == 1 {
		dst[0] = lower[0] | upper[0]
		return
	}
	many(func() { simd.Or(dst, lower, upper) })
}

// BitXor is the operator ^.
func BitXor[T Integer](dst, lower, upper []T) {
	if len(dst) == 1 {
		dst[0] = lower[0] ^ upper[0]
		return
	}
	many(func() { simd.Xor(dst, lower, upper) })
}

// And is true where both inputs are.
func And[T ~bool](dst, lower, upper []T) {
	simd.And(simd.Bits(dst), simd.Bits(lower), simd.Bits(upper))
}

// Or is true where either input is.
func Or[T ~bool](dst, lower, upper []T) {
	simd.Or(simd.Bits(dst), simd.Bits(lower), simd.Bits(upper))
}

// Xor is true where the inputs differ.
func Xor[T ~bool](dst, lower, upper []T) {
	simd.Xor(simd.Bits(dst), simd.Bits(lower), simd.Bits(upper))
}

// Func makes an Op that applies f to each pair of elements. The rules for an Op
// hold for f. A nil f gives a nil Op.
func Func[T any](f func(lower, upper T) T) Op[T] {
	if f == nil {
		return nil
	}
	return func(dst, lower, upper []T) {
		for i := range dst {
			dst[i] = f(lower[i], upper[i])
		}
	}
}
