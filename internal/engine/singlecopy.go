package engine

import (
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
)

// A message whose buffer at either end lies in shared memory is copied once, by whichever end can reach
// the other's. If both can, the receiver copies the first half while the sender copies the second.
//
//	RTS(sender's buffer) -> <- CTS(receiver's buffer, split) -> each end copies its share, and sends a FIN
//
// An end is done when its own FIN is out and the other's is in. In between, the
// other end may be at its buffer, so not even a revoke ends the request.

// locate returns the Ref of buf if it is worth p's reaching it there, and 0 otherwise.
func (p *Peer) locate(buf []byte) segment.Ref {
	e := p.engine
	if len(buf) < e.limits.LeastSingleCopy || p.segment == nil {
		return 0
	}
	return e.segment.Locate(e.local, buf)
}

// resolve maps n bytes of p's memory.
func (p *Peer) resolve(ref segment.Ref, n int) ([]byte, error) {
	if p.segment == nil {
		return nil, ErrGarbled
	}
	return p.segment.Resolve(p.local, ref, n)
}

// isSingleCopy is for the header of a CTS.
func (h *rendezvousHeader) isSingleCopy() bool { return h.ref != 0 || h.split > 0 }

// planSingleCopy says in r's CTS who copies what. The sender's buffer is 0 unless it is shared.
func (p *Peer) planSingleCopy(r *request, senderBuffer segment.Ref) {
	r.senderBuffer, r.header.ref = senderBuffer, p.locate(r.target())
	if senderBuffer == 0 {
		return
	}
	if _, err := p.resolve(senderBuffer, r.length); err != nil {
		return // the sender does all the copying, or streams
	}
	if r.header.split = r.length; r.header.ref != 0 {
		r.header.split = r.length / 2 &^ (segment.FalseSharingRange - 1)
	}
}

// copyIn does the receiver's share, once its CTS is out.
func (p *Peer) copyIn(r *request) {
	if n := r.header.split; n > 0 {
		src, _ := p.resolve(r.senderBuffer, n) // planSingleCopy has mapped it
		r.write(src, 0)
		// A sender that has left has its buffer back. The fence keeps our reads before the load.
		if simd.Fence(); p.mailbox.Gone() {
			r.err = errLeft
		}
	}
	r.moveTo(finQueued)
}

// cannotMap, as the Tag of the sender's FIN, says that it could not map the receiver's buffer.
const cannotMap = 1

// copyOut does the sender's share of what a CTS asks.
func (p *Peer) copyOut(r *request, h rendezvousHeader) {
	if h.ref != 0 && !p.mailbox.Gone() {
		var dst []byte
		if dst, r.err = p.resolve(h.ref, h.length); dst != nil {
			r.read(dst[h.split:], h.split)
		}
	}
	if r.frame.Tag, r.header.length = 0, h.length; r.err != nil {
		r.frame.Tag = cannotMap
	}
	p.enqueue(r, finQueued)
}

func (p *Peer) emitFIN(r *request) bool {
	kind := receiverFIN
	if r.role.sends() {
		kind = senderFIN
	}
	_, ok := p.put(&r.frame, kind, p.engine.encode(r.header))
	if ok && r.state == finQueued {
		r.moveTo(finSent)
	} else if ok {
		r.complete(nil)
	}
	return ok
}

func (p *Peer) onReceiverFIN(h rendezvousHeader) error {
	if r := p.sends[h.sendID]; r != nil { // or the send was aborted before its CTS came
		return r.onFIN()
	}
	return nil
}

func (p *Peer) onSenderFIN(f *link.Frame, h rendezvousHeader) error {
	r := p.singleCopies[h.sendID]
	switch {
	case r == nil:
		return ErrGarbled
	case f.Tag == cannotMap:
		r.err = fault.New(fault.NoMemory, "the sender cannot map the buffer")
	case h.length != r.length:
		r.err = fault.New(fault.Canceled, "the sender gave the message up")
	}
	return r.onFIN()
}

func (r *request) onFIN() error {
	switch r.state {
	case finQueued:
		r.moveTo(finReceived)
	case finSent:
		r.complete(nil)
	default:
		return ErrGarbled
	}
	return nil
}
