//go:build amd64 || arm64

package simd

// Pause tells the processor that the caller is spinning.
func Pause()

// PrefetchWrite starts to claim each cache line that holds one of the n bytes at p. It never faults.
//
//go:noescape
func PrefetchWrite(p *byte, n int)

// PrefetchRead is PrefetchWrite for lines that will only be read.
//
//go:noescape
func PrefetchRead(p *byte, n int)
