package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPrefixSumsMatchGo(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, test := range []func(*testing.T){testPrefix[int8], testPrefix[flags], testPrefix[int32], testPrefix[uint32], testPrefix[int], testPrefix[uint64]} {
			test(t)
		}
	})
}

func testPrefix[T Integer](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stride, run := prefixStride/sizeOf[T](), maxRun/sizeOf[T]()
	for _, n := range []int{0, 1, stride - 1, stride, stride + 1, 3*stride + 5, run, run + 1, 3*run + 7} {
		src, want, first := make([]T, n+1)[1:], make([]T, n+1), T(random.Uint64())
		sum := first
		for i := range src {
			src[i] = T(random.Uint64())
			want[i], sum = sum, sum+src[i]
		}
		if got := Total(src); got != sum-first {
			t.Fatalf("the total of %d %T is %v, want %v", n, sum, got, sum-first)
		}
		dst := make([]T, n+1) // the last must stay 0
		if Exscan(dst[:n], src, first) != sum || !slices.Equal(dst, want) || Exscan(src, src, first) != sum || !slices.Equal(src, want[:n]) {
			t.Fatalf("the scan of %d %T is wrong", n, sum)
		}
	}
}
