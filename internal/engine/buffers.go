package engine

import "math/bits"

// buffers keeps private memory for reuse, so that steady traffic allocates nothing.
type buffers struct {
	free [bits.UintSize][][]byte // by the logarithm of their capacity
	kept int
}

const (
	smallestBuffer = 64
	mostKept       = 32 << 20
)

func (b *buffers) get(n int) []byte {
	if n > mostKept {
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
	if buf != nil && b.kept+cap(buf) <= mostKept {
		class := bits.Len(uint(cap(buf) - 1))
		b.free[class] = append(b.free[class], buf)
		b.kept += cap(buf)
	}
}
