package simd

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// eachLevel runs test with every instruction set that this processor has.
func eachLevel(t *testing.T, test func(t *testing.T)) {
	best := active
	defer func() { active = best }()
	for active = plainGo; active <= best; active++ {
		t.Run(fmt.Sprint("level", active), test)
	}
}

type (
	celsius float64
	flags   uint16
	phasor  complex128
)

func TestOperatorsMatchGo(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, test := range []func(*testing.T){
			testInteger[int8], testInteger[int16], testInteger[int32], testInteger[int64], testInteger[int],
			testInteger[uint8], testInteger[uint16], testInteger[uint32], testInteger[uint64], testInteger[uint],
			testInteger[uintptr], testInteger[flags],
			testFloat[float32], testFloat[float64], testFloat[celsius],
			testComplex[complex64], testComplex[complex128], testComplex[phasor],
		} {
			test(t)
		}
	})
}

func testInteger[T Integer](t *testing.T) {
	top, half := T(1)<<(8*sizeOf[T]()-1), T(1)<<(4*sizeOf[T]())
	edges := []T{0, 1, 2, ^T(0), top, top - 1, top + 1, half, half - 1}
	testReal(t, edges)
	check(t, "And", edges, And, func(a, b T) T { return a & b })
	check(t, "Or", edges, Or, func(a, b T) T { return a | b })
	check(t, "Xor", edges, Xor, func(a, b T) T { return a ^ b })
}

var floatEdges = []float64{
	0, math.Copysign(0, -1), 1, -1.5, math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(math.NaN(), -1),
	math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat64,
}

func testFloat[T ~float32 | ~float64](t *testing.T) {
	var edges []T
	for _, v := range floatEdges {
		edges = append(edges, T(v))
	}
	testReal(t, edges)
}

func testReal[T Real](t *testing.T, edges []T) {
	check(t, "Sum", edges, Sum, func(a, b T) T { return a + b })
	check(t, "Prod", edges, Prod, func(a, b T) T { return a * b })
	check(t, "Min", edges, Min, func(a, b T) T { return min(a, b) })
	check(t, "Max", edges, Max, func(a, b T) T { return max(a, b) })
}

func testComplex[T ~complex64 | ~complex128](t *testing.T) {
	var edges []T
	for i, v := range floatEdges {
		edges = append(edges, T(complex(v, floatEdges[(i+1)%len(floatEdges)])))
	}
	check(t, "Sum", edges, Sum, func(a, b T) T { return a + b })
	check(t, "Prod", edges, Prod, func(a, b T) T {
		x, y := complex128(a), complex128(b)
		return T(complex(
			float64(real(x)*real(y))-float64(imag(x)*imag(y)),
			float64(real(x)*imag(y))+float64(imag(x)*real(y))))
	})
}

// check compares fast with a loop over slow: on every pair of edge values, and on
// random bits at each length that takes another way through the kernels.
func check[T Number](t *testing.T, name string, edges []T, fast func(dst, a, b []T), slow func(a, b T) T) {
	t.Helper()
	random := rand.NewChaCha8([32]byte{})
	compare := func(a, b []T, offset int) {
		t.Helper()
		// The result has a margin either side, which must stay as it is.
		want := slices.Repeat([]T{42}, offset+len(a)+64)
		for i := range a {
			want[offset+i] = slow(a[i], b[i])
		}
		for _, alias := range []string{"neither", "a", "b"} {
			got := slices.Repeat([]T{42}, len(want))
			dst, x, y := got[offset:offset+len(a)], a, b
			switch alias {
			case "a":
				x = dst[:copy(dst, a)]
			case "b":
				y = dst[:copy(dst, b)]
			}
			fast(dst, x, y)
			if i := firstDifference(got, want); i >= 0 {
				t.Fatalf("%s of %d %T at offset %d, dst is %s: element %d is %v, want %v",
					name, len(a), got[i], offset, alias, i-offset, got[i], want[i])
			}
		}
	}

	var a, b []T
	for _, x := range edges {
		a, b = append(a, slices.Repeat([]T{x}, len(edges))...), append(b, edges...)
	}
	compare(slices.Repeat(a, 3), slices.Repeat(b, 3), 0)

	size := sizeOf[T]()
	lengths := []int{minVector - 1, minVector, minVector + 1, (maxRun+352)/size + 1}
	for n := 0; n <= 640/size; n += 16 / size {
		lengths = append(lengths, max(n-1, 0), n, n+1)
	}
	for i, n := range lengths {
		both := make([]T, 2*n+3)
		if _, err := random.Read(as[byte](both)); err != nil {
			t.Fatal(err)
		}
		compare(both[i%2:][:n], both[n+i%3:][:n], i%5)
	}
}

// firstDifference compares bits, but lets any NaN stand for another.
func firstDifference[T Number](got, want []T) int {
	if bytes.Equal(as[byte](got), as[byte](want)) {
		return -1
	}
	for i := range got {
		// Printing shows every bit that matters, and no NaN's sign or payload.
		if !bytes.Equal(as[byte](got[i:i+1]), as[byte](want[i:i+1])) && fmt.Sprint(got[i]) != fmt.Sprint(want[i]) {
			return i
		}
	}
	return -1
}

func TestEveryTypeReachesAKernel(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		b := make([]byte, 64)
		for o := opSum; o <= opXor; o++ {
			last := reflect.Uintptr
			switch o {
			case opSum:
				last = reflect.Complex128
			case opProd, opMin, opMax:
				last = reflect.Float64
			}
			for kind := reflect.Int; kind <= last; kind++ {
				if done := vectors(o, kind, b, b, b); (done == len(b)) != (active != plainGo) {
					t.Errorf("operator %d on %v: a kernel did %d bytes", o, kind, done)
				}
			}
		}
		named := make([]celsius, 64)
		if done := head(opSum, named, named, named); (done == len(named)) != (active != plainGo) {
			t.Errorf("a kernel did %d elements of a named type", done)
		}
	})
}

func TestComplexProdIsNotFused(t *testing.T) {
	// x*x needs 55 bits, so a fused x*x - x*x leaves the rounding error.
	const x = 1 + 0x1p-27
	v := []phasor{complex(x, x)}
	if Prod(v, v, v); real(v[0]) != 0 {
		t.Errorf("real part is %g, want 0", real(v[0]))
	}
}

func TestShortInputPanics(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, n := range []int{1, 64} {
			full := make([]int64, n)
			for _, inputs := range [][2][]int64{{full[:n-1], full}, {full, full[:n-1]}} {
				func() {
					defer func() {
						if recover() == nil {
							t.Errorf("Sum of %d elements read past an input", n)
						}
					}()
					Sum(full, inputs[0], inputs[1])
				}()
			}
		}
	})
}
