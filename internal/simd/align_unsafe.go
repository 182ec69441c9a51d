//go:build amd64

package simd

import "unsafe"

// bytesToLine returns the distance from b's start to the start of a cache line.
func bytesToLine(b []byte) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(b))) % lineSize)
}
