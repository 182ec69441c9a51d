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
//	offer(ref) -> <- grant(ref, split) -> each end copies, and sends placed or taken
//
// An end is done when its own word is out and the other's is in. In between, the
// other end may be at its buffer, so not even Revoke ends the request.

// locate returns the Ref of buf if it is worth p's reaching it there, and 0 otherwise.
func (p *Peer) locate(buf []byte) segment.Ref {
	if len(buf) < p.engine.limits.LeastSingleCopy || p.segment == nil {
		return 0
	}
	return p.engine.segment.Locate(p.engine.local, buf)
}

func (p *Peer) resolve(ref segment.Ref, n int) ([]byte, error) {
	if p.segment == nil {
		return nil, ErrGarbled
	}
	return p.segment.Resolve(p.local, ref, n)
}

func (t *rendezvousHeader) isSingleCopy() bool { return t.ref != 0 || t.split > 0 }

// divide sets the terms of a grant for an offer whose buffer is at ref, if anywhere.
func (r *request) divide(p *Peer, ref segment.Ref) {
	r.senderBuffer, r.header.ref, r.header.split = ref, p.locate(r.target), 0
	if ref == 0 {
		return
	}
	if _, err := p.resolve(ref, r.length); err != nil {
		return // the sender does all the copying
	}
	if r.header.split = r.length; r.header.ref != 0 {
		r.header.split = r.length / 2 &^ (segment.FalseSharingRange - 1)
	}
}

// copyIn does the receiver's part, once its grant is out.
func (p *Peer) copyIn(r *request) {
	if p.singleCopies == nil {
		p.singleCopies = map[uint64]*request{}
	}
	p.singleCopies[r.header.sendID] = r
	if n := r.header.split; n > 0 {
		src, _ := p.resolve(r.senderBuffer, n) // divide has mapped it
		simd.Copy(r.target, src)
		// A sender that has left has its buffer back. The fence keeps our reads before the load.
		if simd.Fence(); p.mailbox.Gone() {
			r.err = errLeft
		}
	}
	r.frame.Kind, r.finsPending = receiverFIN, 2
	p.outbox.push(r)
}

// copyOut does the sender's part.
func (p *Peer) copyOut(r *request, t rendezvousHeader) {
	if t.ref != 0 && !p.mailbox.Gone() {
		var dst []byte
		if dst, r.err = p.resolve(t.ref, t.length); dst != nil {
			simd.Copy(dst[t.split:], r.buf[t.split:])
		}
	}
	if r.frame.Kind, r.frame.Tag, r.finsPending, r.header.length = senderFIN, 0, 2, t.length; r.err != nil {
		r.frame.Tag = cannotMap
	}
	p.enqueue(r)
}

// cannotMap, as the Tag of a placed frame, says that the sender could not map the receiver's buffer.
const cannotMap = 1

// onFIN takes the other end's placed or taken.
func (p *Peer) onFIN(f *link.Frame, t rendezvousHeader) error {
	kind, waiting := f.Kind, p.singleCopies
	if kind == receiverFIN {
		waiting = p.sends
	}
	r := waiting[t.sendID]
	switch {
	case r == nil && kind == receiverFIN: // for an offer that Revoke took back
		return nil
	case r == nil || r.finsPending == 0:
		return ErrGarbled
	case kind == senderFIN && f.Tag == cannotMap:
		r.err = fault.New(fault.NoMemory, "the sender cannot map the buffer")
	case kind == senderFIN && t.length != r.length:
		r.err = fault.New(fault.Canceled, "the sender gave the message up")
	}
	delete(waiting, t.sendID)
	r.countWord()
	return nil
}

func (r *request) countWord() {
	if r.finsPending--; r.finsPending <= 0 {
		r.complete(nil)
	}
}
