package simd

import "encoding/binary"

// MostWords is the most bytes that CopyWords takes.
const MostWords = 16

// IsWords reports whether n bytes are from one to two words long.
func IsWords(n int) bool { return uint(n-8) <= MostWords-8 }

// CopyWords copies src, for whose length IsWords holds, to dst, which is no shorter. It is inlined: a call
// between two stores to a line would give the core that polls the line time to take it away.
func CopyWords(dst, src []byte) {
	last := len(src) - 8
	binary.NativeEndian.PutUint64(dst, binary.NativeEndian.Uint64(src))
	binary.NativeEndian.PutUint64(dst[last:len(src)], binary.NativeEndian.Uint64(src[last:]))
}
