package rma

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A servedTarget is what an origin has asked of a server, and has not heard the end of.
type servedTarget struct {
	mu                  sync.Mutex
	fetches             []*fetch // oldest first
	asked, acknowledged int      // count the requests that wanted no reply
	err                 error    // the first of a fetch, until a flush reports it
}

// A fetch is a piece whose result is on its way.
type fetch struct {
	engine.Request
	reply  []byte
	result datatype.Buffer
	offset int
}

// mostFetches bounds the memory for replies, and keeps a link busy for a round trip.
const mostFetches = 128

func (w *Window) newReplyTag() int { return replyTag + int(w.replies.Add(1)%mostReplies) }

func (w *Window) send(op string, rank int, r *request) error {
	Requests.Add(1)
	return cause(w.messages.Send(message(op, rank, requestTag, r.encode())))
}

// ask has a piece done by the target's server, and does not wait for that.
func (w *Window) ask(s *scratch, a *access, p place, x *piece) error {
	const op = "a one-sided call"
	rank, n := a.at.Rank, max(len(x.result), len(x.operand))
	if x.kind == compareAndSwap {
		n = len(x.result)
	}
	s.runs = p.AppendRuns(s.runs[:0], x.offset, n)
	r, t := &request{kind: x.kind, op: x.op.Code, runs: s.runs, operand: x.operand}, w.targets[rank].remote
	if len(x.result) > 0 {
		r.tag = w.newReplyTag()
	}
	if err := w.send(op, rank, r); err != nil {
		return err
	}
	var f *fetch
	if r.tag != 0 {
		f = &fetch{reply: make([]byte, n+1), result: a.result, offset: x.offset}
		f.Request = w.messages.Irecv(message(op, rank, r.tag, f.reply))
	}
	t.mu.Lock()
	if f != nil {
		t.fetches = append(t.fetches, f)
	} else {
		t.asked++
	}
	oldest := slices.Clone(t.fetches[:max(len(t.fetches)-mostFetches, 0)])
	t.mu.Unlock()
	w.deliver(t, oldest)
	return nil
}

// deliver waits for the oldest fetches. Threads may do so at once: one delivers each, and none returns before that.
func (w *Window) deliver(t *servedTarget, fetches []*fetch) {
	for _, f := range fetches {
		_ = w.comm.Engine().AwaitAll(context.Background(), []engine.Request{f.Request}) // the context never ends
		t.mu.Lock()
		if len(t.fetches) > 0 && t.fetches[0] == f {
			t.fetches[0], t.fetches, t.err = nil, t.fetches[1:], cmp.Or(t.err, f.deliver())
		}
		t.mu.Unlock()
	}
}

func (f *fetch) deliver() error {
	status, failure := f.Wait(context.Background())
	if failure != nil {
		return failure.Err
	}
	if status.Count != len(f.reply) {
		return fault.New(ErrRange, "the target has refused the access")
	}
	f.result.Unpack(f.reply[:len(f.reply)-1], f.offset)
	return nil
}

// call sends a request, and waits for its reply.
func (w *Window) call(op string, rank int, r *request) ([]byte, error) {
	r.tag = w.newReplyTag()
	if err := w.send(op, rank, r); err != nil {
		return nil, err
	}
	in := message(op, rank, r.tag, nil)
	in.Appends = true
	reply, _, failure := w.messages.Recv(in)
	if failure != nil {
		return nil, failure.Err
	}
	return fault.Unpack(reply)
}

// flush completes the accesses to a target. Only those that are served can be incomplete.
func (w *Window) flush(op string, rank int, atTarget bool) (err error) {
	t := w.targets[rank].remote
	if t == nil {
		return nil
	}
	t.mu.Lock()
	fetches, asked, needed := slices.Clone(t.fetches), t.asked, atTarget && t.asked > t.acknowledged
	t.mu.Unlock()
	if needed {
		var refused []byte
		if refused, err = w.call(op, rank, &request{kind: flush}); len(refused) > 0 {
			err = fault.New(ErrRange, "rank %d has refused an access: %s", rank, refused)
		}
	}
	w.deliver(t, fetches)
	t.mu.Lock()
	defer t.mu.Unlock()
	if needed {
		t.acknowledged = max(t.acknowledged, asked)
	}
	err, t.err = cmp.Or(err, t.err), nil
	return err
}

func (w *Window) askLock(op string, rank int, k kind) (lockStep, error) {
	reply, err := w.call(op, rank, &request{kind: k})
	if err != nil {
		return lockStep{}, err
	}
	return decodeLockStep(reply)
}

// askIfAttached costs a round trip, so that an access which is partly outside the window writes nothing.
func (w *Window) askIfAttached(rank int, b datatype.Buffer, span datatype.Run) error {
	attached := func(runs []datatype.Run) (bool, error) {
		refused, err := w.call("a one-sided call", rank, &request{kind: checkAttached, runs: runs})
		return len(refused) == 0, err
	}
	if ok, err := attached([]datatype.Run{span}); ok || err != nil {
		return err
	}
	for offset := 0; offset < b.Len(); offset += pieceSize {
		if ok, err := attached(b.AppendRuns(nil, offset, min(pieceSize, b.Len()-offset))); !ok || err != nil {
			return cmp.Or(err, notAttached(rank, span))
		}
	}
	return nil
}
