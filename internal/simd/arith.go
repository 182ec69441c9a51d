package simd

// Integer, Real and Number are the element types that the operators take.
type (
	Integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
	}
	Real interface {
		Integer | ~float32 | ~float64
	}
	Number interface {
		Real | ~complex64 | ~complex128
	}
)

// Each operator sets dst[i] = a[i] op b[i] for every i in dst, and panics if an
// input is shorter. dst may be either input, but must not overlap one in part.
//
// A vector kernel takes as much of the front as it can, and the Go loop the rest.
// Both give the same bits, except for which NaN results.

// Below minVector elements the Go loop is done before a kernel is found.
const minVector = 16

// Sum adds.
func Sum[T Number](dst, a, b []T) {
	for i := head(opSum, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Prod multiplies. A complex product has the same bits on every processor.
func Prod[T Number](dst, a, b []T) {
	// Go multiplies complex64 in float64, where the four products are exact, so
	// only complex128 can tell whether the processor fuses.
	if isComplex128[T]() {
		prodUnfused(as[complex128](dst), as[complex128](a), as[complex128](b))
		return
	}
	for i := head(opProd, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

func prodUnfused(dst, a, b []complex128) {
	for i := range dst {
		x, y := a[i], b[i]
		// A conversion rounds, which forbids the compiler a fused multiply-add.
		dst[i] = complex(
			float64(real(x)*real(y))-float64(imag(x)*imag(y)),
			float64(real(x)*imag(y))+float64(imag(x)*real(y)))
	}
}

// Min is the built-in min.
func Min[T Real](dst, a, b []T) {
	for i := head(opMin, dst, a, b); i < len(dst); i++ {
		dst[i] = min(a[i], b[i])
	}
}

// Max is the built-in max.
func Max[T Real](dst, a, b []T) {
	for i := head(opMax, dst, a, b); i < len(dst); i++ {
		dst[i] = max(a[i], b[i])
	}
}

// And is the bitwise and.
func And[T Integer](dst, a, b []T) {
	for i := head(opAnd, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] & b[i]
	}
}

// Or is the bitwise or.
func Or[T Integer](dst, a, b []T) {
	for i := head(opOr, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] | b[i]
	}
}

// Xor is the bitwise exclusive or.
func Xor[T Integer](dst, a, b []T) {
	for i := head(opXor, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] ^ b[i]
	}
}

// Bits views booleans as bytes of 0 and 1, which And, Or and Xor keep so.
func Bits[T ~bool](s []T) []byte { return as[byte](s) }
