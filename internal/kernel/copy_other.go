//go:build !amd64

package kernel

// Copy copies as many bytes as the shorter slice has. They must not overlap.
func Copy(dst, src []byte) { copy(dst, src) }

// Stream is Copy on this architecture.
func Stream(dst, src []byte) { copy(dst, src) }

// Overwrite is Copy to lines that another core has in its cache.
func Overwrite(dst, src []byte) { copy(dst, src) }
