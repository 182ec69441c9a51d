package engine

import (
	"math/bits"
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
)

// buffers keeps private memory for reuse, so that steady traffic allocates nothing.
type buffers struct {
	free [bits.UintSize][][]byte // by the logarithm of their capacity
	kept int                     // bytes in free
	out  int                     // buffers
}

const (
	smallestBuffer = 64
	mostKept       = 32 << 20
	recentlyFreed  = 64 // among which a debug build looks for a buffer that is freed again
)

func (b *buffers) get(n int) []byte {
	if b.out++; n > mostKept {
		return make([]byte, n)
	}
	class := bits.Len(uint(max(n, smallestBuffer) - 1))
	last := len(b.free[class]) - 1
	if last < 0 {
		return make([]byte, n, 1<<class)
	}
	buf := b.free[class][last]
	b.free[class][last], b.free[class] = nil, b.free[class][:last]
	b.kept -= cap(buf)
	return buf[:n]
}

// put takes back what get returned, or nil.
func (b *buffers) put(buf []byte) {
	if buf == nil {
		return
	}
	if b.out--; b.kept+cap(buf) <= mostKept {
		class := bits.Len(uint(cap(buf) - 1))
		if debug {
			assert(!slices.ContainsFunc(b.free[class][max(len(b.free[class])-recentlyFreed, 0):], func(other []byte) bool { return elem.Offset(other, buf) == 0 }), "a buffer is freed twice")
		}
		b.free[class] = append(b.free[class], buf)
		b.kept += cap(buf)
	}
}
