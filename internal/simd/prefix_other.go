//go:build !amd64

package simd

// There are no kernels here. A total still gains from sums that do not wait for each other.

func totalVectors[T Integer](src []T) (total T, done int) {
	var a, b, c, d T
	for rest := src; len(rest) >= 4; rest = rest[4:] {
		a, b, c, d = a+rest[0], b+rest[1], c+rest[2], d+rest[3]
	}
	return a + b + c + d, len(src) &^ 3
}

func exscanVectors[T Integer](_, _ []T, first T) (next T, done int) { return first, 0 }
