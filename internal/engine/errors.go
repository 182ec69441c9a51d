package engine

import (
	"errors"
	"fmt"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// failure puts err down to the call that r stands for.
func (r *request) failure(err error) *fault.Failure {
	if r.peer != nil {
		r.peer.blame(err)
	}
	if r.role == collective {
		return r.comm.failure(r.op, r.rank, err)
	}
	peer := r.rank
	if peer == sentinel.AnySource || peer == sentinel.ProcNull {
		peer = sentinel.Undefined
	}
	return r.comm.failure(r.op, peer, fault.At(envelope(r.role == sending, r.rank, r.tag), r.withNearMiss(err)))
}

// blame tells the launcher that a failure of this rank may be only the echo of p's.
func (p *Peer) blame(err error) {
	if errors.Is(err, fault.PeerGone) && p.inThisJob() {
		p.engine.mailbox.Miss(p.jobRank())
	}
}

// name is for an error that has no communicator to number p by.
func (p *Peer) name() string {
	if p.inThisJob() {
		return fmt.Sprintf("rank %d", p.endpoint.Rank)
	}
	return fmt.Sprintf("rank %d of another job", p.endpoint.Rank)
}

// envelope says whom a send is to, or whom a receive or a probe is from.
func envelope(sends bool, rank, tag int) string {
	who, what := fmt.Sprintf("rank %d", rank), fmt.Sprintf("tag %d", tag)
	if sends {
		return fmt.Sprintf("to %s, %s", who, what)
	}
	if rank == sentinel.AnySource {
		who = "any rank"
	}
	if tag == sentinel.AnyTag {
		what = "any tag"
	}
	return fmt.Sprintf("from %s, %s", who, what)
}

// withNearMiss adds to the error of a receive whose peer has gone that the peer did send, but with another tag.
// Such a job does not stall, so no stall report would say it.
func (r *request) withNearMiss(err error) error {
	if r.role == sending || r.peer == nil || !errors.Is(err, fault.PeerGone) {
		return err
	}
	for m := range r.comm.unexpected.All() {
		if m.peer == r.peer && int(m.frame.Tag) != r.tag {
			return fmt.Errorf("%w; it sent %s with tag %d, which nothing has received", err, m.frame.Type.Amount(m.length), m.frame.Tag)
		}
	}
	return err
}
