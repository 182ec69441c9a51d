//go:build !amd64

package simd

// Copy copies as many bytes as the shorter slice has. They must not overlap.
func Copy(dst, src []byte) { copy(dst, src) }

// Stream is Copy on this architecture.
func Stream(dst, src []byte) { copy(dst, src) }

const cachedCopiers = 1

var writers, readers = [...]copier{Copy}, [...]copier{Copy}

// settledTicks is never needed with one copier to choose from.
func settledTicks() int64 { return 0 }
