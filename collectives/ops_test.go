package collectives_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/collectives"
)

// wantOp checks op on single elements, as given, and repeated to a length that vector kernels take.
// It compares printed values, which tells -0 from 0 and lets NaN equal NaN.
func wantOp[T any](t *testing.T, name string, op collectives.Op[T], lower, upper, want []T) {
	t.Helper()
	for i := range want {
		got := make([]T, 1)
		if op(got, lower[i:i+1], upper[i:i+1]); fmt.Sprint(got[0]) != fmt.Sprint(want[i]) {
			t.Errorf("%s(%v, %v) = %v, want %v", name, lower[i], upper[i], got[0], want[i])
		}
	}
	for _, times := range []int{0, 1, 67} {
		a, b := slices.Repeat(lower, times), slices.Repeat(upper, times)
		fresh, overA, overB := make([]T, len(a)), slices.Clone(a), slices.Clone(b)
		op(fresh, a, b)
		op(overA, overA, b)
		op(overB, a, overB)
		for _, got := range [][]T{fresh, overA, overB} {
			if fmt.Sprint(got) != fmt.Sprint(slices.Repeat(want, times)) {
				t.Fatalf("%s(%v, %v) = %v, want %d times %v", name, lower, upper, got, times, want)
			}
		}
	}
}

func TestOpsOnIntegers(t *testing.T) {
	a, b := []int8{12, -3, 127}, []int8{10, 5, 2}
	wantOp(t, "Sum", collectives.Sum, a, b, []int8{22, 2, -127})
	wantOp(t, "Prod", collectives.Prod, a, b, []int8{120, -15, -2})
	wantOp(t, "Min", collectives.Min, a, b, []int8{10, -3, 2})
	wantOp(t, "Max", collectives.Max, a, b, []int8{12, 5, 127})
	wantOp(t, "BitAnd", collectives.BitAnd, a, b, []int8{8, 5, 2})
	wantOp(t, "BitOr", collectives.BitOr, a, b, []int8{14, -3, 127})
	wantOp(t, "BitXor", collectives.BitXor, a, b, []int8{6, -8, 125})
}

func TestOpsOnNaNAndZero(t *testing.T) {
	nan, minus := math.NaN(), math.Copysign(0, -1)
	a, b := []float64{nan, 1, 0, minus}, []float64{1, nan, minus, 0}
	wantOp(t, "Min", collectives.Min, a, b, []float64{nan, nan, minus, minus})
	wantOp(t, "Max", collectives.Max, a, b, []float64{nan, nan, 0, 0})
}

func TestOpsOnBooleans(t *testing.T) {
	type vote bool
	a, b := []vote{false, false, true, true}, []vote{false, true, false, true}
	wantOp(t, "And", collectives.And, a, b, []vote{false, false, false, true})
	wantOp(t, "Or", collectives.Or, a, b, []vote{false, true, true, true})
	wantOp(t, "Xor", collectives.Xor, a, b, []vote{false, true, true, false})
}

func TestOpsWithLocation(t *testing.T) {
	type locs = []collectives.Loc[float64]
	nan, minus := math.NaN(), math.Copysign(0, -1)
	a := locs{{1, 9}, {5, 7}, {nan, 8}, {nan, 6}, {minus, 4}}
	b := locs{{2, 0}, {5, 3}, {1, 1}, {nan, 2}, {0, 1}}
	for _, in := range [][2]locs{{a, b}, {b, a}} {
		wantOp(t, "MinLoc", collectives.MinLoc, in[0], in[1], locs{{1, 9}, {5, 3}, {nan, 8}, {nan, 2}, {0, 1}})
		wantOp(t, "MaxLoc", collectives.MaxLoc, in[0], in[1], locs{{2, 0}, {5, 3}, {nan, 8}, {nan, 2}, {0, 1}})
	}
}

func TestOpFromFunc(t *testing.T) {
	digits := collectives.Func(func(lower, upper int) int { return 10*lower + upper })
	wantOp(t, "digits", digits, []int{1, 3}, []int{2, 4}, []int{12, 34})
	if collectives.Func[int](nil) != nil {
		t.Error("Func(nil) is not nil")
	}
}

func TestOpsLeaveBuffersOnTheStack(t *testing.T) {
	allocs := testing.AllocsPerRun(10, func() {
		var (
			f [100]float64
			c [100]complex128
			b [100]bool
		)
		collectives.Sum(f[:1], f[:1], f[:1])
		collectives.Max(f[:], f[:], f[:])
		collectives.Prod(c[:], c[:], c[:])
		collectives.Xor(b[:], b[:], b[:])
	})
	if allocs != 0 {
		t.Errorf("%v allocations, want none", allocs)
	}
}

func BenchmarkOps(b *testing.B) {
	benchmarkOp[float64](b, "Sum", collectives.Sum)
	benchmarkOp[float64](b, "Max", collectives.Max)
	benchmarkOp[int64](b, "Prod", collectives.Prod)
	benchmarkOp[uint8](b, "Min", collectives.Min)
}

func benchmarkOp[T any](b *testing.B, name string, op collectives.Op[T]) {
	for _, n := range []int{1, 15, 16, 1024} {
		dst, lower, upper := make([]T, n), make([]T, n), make([]T, n)
		b.Run(fmt.Sprintf("%s/%T/%d", name, dst[0], n), func(b *testing.B) {
			for range b.N {
				op(dst, lower, upper)
			}
		})
	}
}

func ExampleFunc() {
	// Each element is the function x -> A*x + B. Composing them does not commute.
	type affine struct{ A, B int }
	compose := collectives.Func(func(first, then affine) affine {
		return affine{then.A * first.A, then.A*first.B + then.B}
	})
	result := make([]affine, 1)
	compose(result, []affine{{2, 1}}, []affine{{3, 4}})
	fmt.Println(result)
	// Output: [{6 7}]
}

func ExampleMinLoc() {
	best := []collectives.Loc[float64]{{Value: 2.5, Index: 7}}
	collectives.MinLoc(best, best, []collectives.Loc[float64]{{Value: 2.5, Index: 3}})
	fmt.Printf("%+v\n", best[0])
	// Output: {Value:2.5 Index:3}
}
