package engine

import (
	"cmp"
	"math"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Transfer is the arguments of a send, a receive or a probe.
type Transfer struct {
	Op          string
	Buf         []byte
	Gapped      datatype.Buffer // in place of Buf
	Elem        *elem.Type
	Rank, Tag   int
	Synchronous bool // a send is done only once a receive has matched it
	Appends     bool // a receive appends to Buf
	Reserves    bool // a probe keeps the message that it finds for itself
	Forgets     bool // a send that is done at once gets no request
	Quiet       bool // observers hear of it from the caller
}

// length is that of the buffer, in bytes. It needs no lock.
func (t *Transfer) length() int { return len(t.Buf) + t.Gapped.Len() }

// newTransfer returns the request for t, which is already done if there is nothing to start.
func (c *Comm) newTransfer(role role, t *Transfer) *request {
	r := c.engine.newRequest(role, t.Op, c)
	r.rank, r.tag, r.elem, r.buf, r.gapped, r.appends = t.Rank, t.Tag, t.Elem, t.Buf, t.Gapped, t.Appends
	if err := c.check(t, role != sending); err != nil {
		r.complete(err)
	} else if t.Rank == sentinel.ProcNull {
		r.tag = sentinel.AnyTag
		r.complete(nil)
	} else if t.Rank != sentinel.AnySource {
		r.peer = c.members[t.Rank].Peer
		r.peer.ensureLink()
	}
	return r
}

func (c *Comm) check(t *Transfer, wildcards bool) error {
	if !c.ready() {
		return c.unready()
	}
	return cmp.Or(c.checkEnvelope(t.Rank, t.Tag, wildcards), t.Elem.Err)
}

// CheckEnvelope refuses a rank or a tag that a send on c cannot have or, with wildcards, a receive.
// It is for a caller that must know before it starts the call, and needs no lock.
func (c *Comm) CheckEnvelope(rank, tag int, wildcards bool) *fault.Failure {
	if err := c.checkEnvelope(rank, tag, wildcards); err != nil {
		return c.Failure("", fault.At(envelope(!wildcards, rank, tag), err))
	}
	return nil
}

// checkEnvelope needs no lock.
func (c *Comm) checkEnvelope(rank, tag int, wildcards bool) error {
	if uint(rank) >= uint(len(c.members)) && rank != sentinel.ProcNull && (!wildcards || rank != sentinel.AnySource) {
		if world := c.permanent && c != &c.engine.self; world && len(c.members) == 1 {
			return fault.New(fault.Rank, "no such rank: the job has only rank 0; shmrun -n starts more")
		}
		return fault.New(fault.Rank, "no such rank: they run from 0 to %d", len(c.members)-1)
	}
	if wildcards && tag == sentinel.AnyTag {
		return nil
	}
	return CheckTag(tag)
}

func isTag(tag int) bool { return uint(tag) <= math.MaxInt32 }

// CheckTag refuses a tag that no message can have.
func CheckTag(tag int) error {
	if !isTag(tag) {
		return errTag
	}
	return nil
}

var errTag = fault.New(fault.Tag, "no such tag: they run from 0 to %d", math.MaxInt32)
