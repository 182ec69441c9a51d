//go:build !amd64 && !arm64

package kernel

import "time"

var start = time.Now()

// Pause does nothing on this architecture.
func Pause() {}

// Ticks counts nanoseconds on this architecture.
func Ticks() int64 { return int64(time.Since(start)) }

// PrefetchWrite does nothing on this architecture.
func PrefetchWrite(*byte, int) {}
