package simd

import "reflect"

const neon level = 1

// Kernels take any multiple of vectorSize bytes.
const vectorSize = 16

// Go runs on no arm64 processor that lacks NEON.
func bestLevel() level { return neon }

// vectors applies o to the whole vectors in dst, and returns the bytes done:
// none if there is no kernel for o and kind.
func vectors(o op, kind reflect.Kind, dst, a, b []byte) (done int) {
	n := len(dst) &^ (vectorSize - 1)
	if n == 0 || active != neon {
		return 0
	}
	_, _ = a[n-1], b[n-1] // the assembly checks nothing
	if n > maxRun {
		half := n / 2 &^ (lineSize - 1)
		return vectors(o, kind, dst[:half], a, b) + vectors(o, kind, dst[half:], a[half:], b[half:])
	}
	if !runNEON(o, kind, &dst[0], &a[0], &b[0], n) {
		return 0
	}
	return n
}
