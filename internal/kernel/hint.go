//go:build amd64 || arm64

package kernel

// Pause tells the processor that the caller is spinning.
func Pause()

// Ticks reads the processor's constant-rate counter, which is cheaper than the
// clock. The rate is the machine's own (as low as 24 MHz on arm64) and the read
// is not ordered with its neighbours, so only compare differences with each other.
func Ticks() int64

// PrefetchWrite starts to claim each cache line that holds one of the n bytes at p. It never faults.
//
//go:noescape
func PrefetchWrite(p *byte, n int)
