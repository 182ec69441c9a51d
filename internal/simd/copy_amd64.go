package simd

import "github.com/klauspost/cpuid/v2"

// Below leastRepMovs, REP MOVSB takes longer to start than copy takes to finish.
const leastRepMovs = 6 << 10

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

func copyLong(dst, src []byte) {
	if n := min(len(dst), len(src)); n > 0 && fastRepMovs {
		copyByString(dst[:n], src[:n])
	} else {
		copy(dst, src)
	}
}

// The copiers that leave the lines in cache come first.
const cachedCopiers = 2

var (
	writers = [...]copier{copyByString, copyClaiming, Stream}
	readers = [...]copier{copyByString, copyFetching, Stream}
)

// inRuns applies c to each run of a copy that is too long for one call of assembly.
func inRuns(c copier, dst, src []byte) {
	for at := 0; at < len(dst); at += maxRun {
		c(dst[at:min(at+maxRun, len(dst))], src[at:])
	}
}

func copyByString(dst, src []byte) {
	if len(dst) > maxRun {
		inRuns(copyByString, dst, src)
	} else {
		repMovs(&dst[0], &src[:len(dst)][0], len(dst))
	}
}

// copyClaiming copies vectors, and claims the lines of dst well ahead of its stores.
func copyClaiming(dst, src []byte) {
	switch {
	case len(dst) > maxRun:
		inRuns(copyClaiming, dst, src)
	case len(dst) < lineSize || active < avx2:
		copy(dst, src)
	default:
		moveClaiming(&dst[0], &src[:len(dst)][0], len(dst))
	}
}

// copyFetching copies vectors, and fetches the lines of src well ahead of its loads.
func copyFetching(dst, src []byte) {
	switch {
	case len(dst) > maxRun:
		inRuns(copyFetching, dst, src)
	case len(dst) < lineSize || active < avx2:
		copy(dst, src)
	default:
		moveFetching(&dst[0], &src[:len(dst)][0], len(dst))
	}
}

// Stream is Copy with non-temporal stores, which leave dst in memory and out of
// this core's cache. It ends with a fence, so a later store may publish dst.
func Stream(dst, src []byte) {
	n := min(len(dst), len(src))
	if n > maxRun {
		inRuns(Stream, dst[:n], src)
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

// prefetchDistance is more than the lines that a core can have on their way.
const prefetchDistance = 2 << 10 //nolint:unused // only the assembly names it

// moveClaiming and moveFetching need AVX2, and n of at least lineSize.
//
//go:noescape
func moveClaiming(dst, src *byte, n int)

//go:noescape
func moveFetching(dst, src *byte, n int)

// settledTicks reads the processor's counter once all earlier loads and stores are done.
func settledTicks() int64
