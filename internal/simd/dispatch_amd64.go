package simd

import (
	"reflect"

	"github.com/klauspost/cpuid/v2"
)

const (
	avx2 level = iota + 1
	avx512
)

// Kernels of both levels take any multiple of vectorSize bytes.
const vectorSize = 32

// cpuid reports these features only if the OS saves their registers.
func bestLevel() level {
	switch {
	case !cpuid.CPU.Has(cpuid.AVX2):
		return plainGo
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL):
		return avx2
	}
	return avx512
}

// vectors applies o to the whole vectors in dst, and returns the bytes done:
// none if there is no kernel for o and kind.
func vectors(o op, kind reflect.Kind, dst, a, b []byte) (done int) {
	n := len(dst) &^ (vectorSize - 1)
	if n == 0 {
		return 0
	}
	_, _ = a[n-1], b[n-1] // the assembly checks nothing
	switch {
	case n > maxRun:
		for at := 0; at < n; at += maxRun {
			done += vectors(o, kind, dst[at:min(at+maxRun, n)], a[at:], b[at:])
		}
	case active == avx512 && runAVX512(o, kind, &dst[0], &a[0], &b[0], n),
		active == avx2 && runAVX2(o, kind, &dst[0], &a[0], &b[0], n):
		done = n
	}
	return done
}
