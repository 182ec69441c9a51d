//go:build !amd64 && !arm64

package simd

// Pause does nothing on this architecture.
func Pause() {}

// PrefetchWrite does nothing on this architecture.
func PrefetchWrite(*byte, int) {}

// PrefetchRead does nothing on this architecture.
func PrefetchRead(*byte, int) {}
