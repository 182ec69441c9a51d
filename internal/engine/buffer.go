package engine

import (
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/simd"
)

// A request's buffer is a slice or, from C and Fortran, a datatype.Buffer with gaps. That is packed straight
// into the link and unpacked straight out of it, a piece at a time. These functions serve both kinds.

// room is the length of r's buffer.
func (r *request) room() int { return len(r.buf) + r.gapped.Len() }

// target is the part of a receive's slice that takes the message. It is nil if the buffer has gaps.
func (r *request) target() []byte {
	if r.buf == nil {
		return nil
	}
	return r.buf[r.start:][:r.kept]
}

// read copies a send's message, from offset on, until that or dst ends.
func (r *request) read(dst []byte, offset int) {
	if r.gapped.Exists() {
		r.gapped.Pack(dst, offset)
	} else {
		simd.Copy(dst, r.buf[offset:])
	}
}

// write stores a part of a receive's message, and drops what does not fit.
func (r *request) write(src []byte, offset int) {
	if r.gapped.Exists() {
		r.gapped.Unpack(src, offset)
	} else {
		simd.Copy(r.target()[offset:], src)
	}
}

// fill is write for the next bytes from the peer's link.
func (r *request) fill(payload []byte) {
	switch {
	case r.moved >= r.kept || len(payload) == 0:
	case r.gapped.Exists():
		simd.PrefetchRead(&payload[0], len(payload))
		r.gapped.Unpack(payload, r.moved)
	default:
		r.peer.link.Copy(r.target()[r.moved:], payload)
	}
	r.moved += len(payload)
}

// putRest is Peer.put of what is left of r's message.
func (p *Peer) putRest(r *request, kind link.Kind) (n int, ok bool) {
	if !r.gapped.Exists() {
		return p.put(&r.frame, kind, r.buf[r.moved:r.length])
	}
	r.frame.Kind = kind
	return p.notePut(p.link.PutPacked(&r.frame, r.gapped, r.moved, r.length))
}

// copyOfBuffer returns a send's message in memory from Engine.buffers.
func (r *request) copyOfBuffer() []byte {
	own := r.engine.buffers.get(r.room())
	r.read(own, 0)
	return own
}
