package kernel

import "github.com/klauspost/cpuid/v2"

// Below these lengths, REP MOVSB takes longer to start than copy takes to finish.
const (
	leastRepMovs           = 6 << 10
	leastRepMovsOverShared = 2 << 10
)

var fastRepMovs = cpuid.CPU.Has(cpuid.ERMS) || cpuid.CPU.Has(cpuid.FSRM)

// Copy copies as many bytes as the shorter slice has. They must not overlap.
//
// It uses REP MOVSB where that is fast, which writes whole lines without first
// fetching them from the core that read them last. Unlike copy, it never turns
// to non-temporal stores.
func Copy(dst, src []byte) {
	if len(src) < leastRepMovs {
		copy(dst, src)
	} else {
		copyLong(dst, src)
	}
}

// Overwrite is Copy to lines that another core has in its cache.
func Overwrite(dst, src []byte) {
	if len(src) < leastRepMovsOverShared {
		copy(dst, src)
	} else {
		copyLong(dst, src)
	}
}

func copyLong(dst, src []byte) {
	n := min(len(dst), len(src))
	switch {
	case n > maxRun:
		for at := 0; at < n; at += maxRun {
			Copy(dst[at:min(at+maxRun, n)], src[at:])
		}
	case n >= leastRepMovsOverShared && fastRepMovs:
		repMovs(&dst[0], &src[0], n)
	default:
		copy(dst, src)
	}
}

// Stream is Copy with non-temporal stores, which leave dst in memory and out of
// this core's cache. It ends with a fence, so a later store may publish dst.
func Stream(dst, src []byte) {
	n := min(len(dst), len(src))
	if n > maxRun {
		for at := 0; at < n; at += maxRun {
			Stream(dst[at:min(at+maxRun, n)], src[at:])
		}
		return
	}
	// Only whole lines are streamed: a partial one would cost a read of memory.
	at := copy(dst[:min(n, bytesToLine(dst))], src)
	if whole := (n - at) &^ (lineSize - 1); whole > 0 {
		streamLines(&dst[at], &src[at], whole)
		at += whole
	}
	copy(dst[at:n], src[at:])
}

//go:noescape
func repMovs(dst, src *byte, n int)

// streamLines needs dst on a line's start, and n a positive multiple of lineSize.
//
//go:noescape
func streamLines(dst, src *byte, n int)
