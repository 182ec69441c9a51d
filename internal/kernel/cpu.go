package kernel

import "github.com/klauspost/cpuid/v2"

// L2Size returns the bytes in one core's second-level cache, or 512 KiB where
// the processor does not say.
func L2Size() int {
	if size := cpuid.CPU.Cache.L2; size > 0 {
		return size
	}
	return 512 << 10
}
