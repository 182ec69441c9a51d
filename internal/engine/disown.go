package engine

import "github.com/shmpi/shmpi/internal/sys/cma"

// disown is for the request of a blocking call that a panic has cut short, and whose caller has its buffer back.
// A send goes on from a copy, and a receive drops what still comes. Only a buffer that the peer
// can reach stays in use until the transfer ends, and Free refuses it meanwhile.
func (r *request) disown() {
	if r.role == probing {
		r.comm.endProbes(func(other *request) bool { return other == r })
	}
	switch r.cancel(); {
	case r.done:
		r.recycle()
	case r.header.ref != 0:
	case r.role == external:
		r.role, r.op = controlReceive, ""
	case r.role == sending:
		if r.leased {
			r.lease.End()
		}
		own := r.engine.buffers.get(len(r.buf))
		copy(own, r.buf)
		r.role, r.op, r.comm, r.buf, r.leased = controlSend, "", nil, own, false
	case r.role == receiving:
		r.role, r.op, r.comm, r.buf, r.target, r.pull.source = controlReceive, "", nil, nil, nil, cma.Handle{}
	}
}
