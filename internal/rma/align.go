package rma

import "github.com/shmpi/shmpi/internal/datatype"

// WithRoomToAlign is how much to allocate so that Align leaves n bytes. The alignment is a power of two, or 0 for any.
func WithRoomToAlign(n, alignment int) int {
	if n == 0 {
		return 0
	}
	return max(n, n+alignment-1) // an overflow leaves a size that cannot be had anyway
}

// Align drops the bytes before the first that is aligned.
func Align(mem []byte, alignment int) []byte {
	return mem[-int(datatype.AddressOf(mem))&max(alignment-1, 0):]
}
