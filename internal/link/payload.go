package link

import (
	"slices"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/simd"
)

// A payload is what Put or PutPacked was given.
type payload struct {
	bytes          []byte
	gapped         datatype.Buffer // in place of bytes
	offset, length int
}

// copyTo fills dst with the payload from start on.
func (p *payload) copyTo(dst []byte, start int, how *simd.Handover) {
	if !p.gapped.Exists() {
		how.Copy(dst, p.bytes[start:start+len(dst)])
	} else if len(dst) > 0 {
		// The stores of a packing loop are narrow, so they would wait for only a few lines at a time.
		simd.PrefetchWrite(&dst[0], len(dst))
		p.gapped.Pack(dst, p.offset+start)
	}
}

// first returns the first n bytes of the payload, which it may have to pack into scratch.
func (p *payload) first(n int, scratch *[]byte) []byte {
	if !p.gapped.Exists() {
		return p.bytes[:n]
	}
	*scratch = slices.Grow((*scratch)[:0], n)[:n]
	p.gapped.Pack(*scratch, p.offset)
	return *scratch
}
