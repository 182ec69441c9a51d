package partitioned

import (
	"cmp"
	"context"

	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A Receiver is the receiving end. Any goroutines may call Arrived at once.
type Receiver struct {
	end
	refusal   error // of the header, which fails every round
	posting   engine.Request
	delivered []bool // by message
}

// NewReceiver is local. The data are partitions of equal length, of which there is at least one.
func NewReceiver(c *engine.Comm, rank, tag int, data datatype.Buffer, partitions int) (*Receiver, error) {
	r := new(Receiver)
	if err := r.init(c, "Precv_init", rank, tag, data, partitions); err != nil {
		return nil, err
	}
	r.greeting = r.shadow.Irecv(r.headerTransfer())
	return r, nil
}

// Start begins a round. Its request is done once the receives are posted. That needs the header, so the first may take a goroutine.
func (r *Receiver) Start() engine.Request {
	r.mu.Lock()
	r.messages, r.err, r.posting = nil, nil, engine.Request{}
	r.mu.Unlock()
	if r.greeting.Pending() {
		r.shadow.Engine().Drain()
	}
	if !r.greeting.Pending() {
		r.post()
		return engine.Request{}
	}
	var posted func()
	r.posting, posted = r.shadow.Promise(r.op)
	greeted := r.greeting.Done()
	go func() {
		<-greeted
		r.post()
		posted()
	}()
	return r.posting
}

func (r *Receiver) post() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, failure := r.greeting.Wait(context.Background()); failure != nil {
		r.refusal = failure.Err
	}
	h := &r.header[0]
	switch {
	case r.refusal != nil || r.rank == sentinel.ProcNull:
		r.err = r.refusal
		return
	case h.length < 0 || h.messageLength <= 0 || h.length/h.messageLength > mostMessages:
		r.err = engine.ErrGarbled
		return
	case h.tag != r.tag:
		r.err = fault.New(fault.Tag, "it has met the send with tag %d: make both ends of the two in the same order", h.tag)
	case h.length > len(r.bytes):
		r.err = fault.New(fault.Truncated, "the send has %d bytes, and the receive %d", h.length, len(r.bytes))
	}
	r.delivered = make([]bool, h.messages())
	for i := range r.delivered {
		var buf []byte // after an error the messages are dropped, so that the sender does not wait
		if r.err == nil {
			buf, _ = r.message(i)
		}
		r.messages = append(r.messages, r.shadow.Irecv(r.transfer(buf, h.firstTag+i)))
	}
}

// deliver reports whether message i has arrived, or failed. The caller holds the lock.
func (r *Receiver) deliver(i int) bool {
	if r.delivered[i] {
		return true
	}
	_, done, failure := r.messages[i].Test()
	if failure != nil {
		r.err = cmp.Or(r.err, failure.Err)
	}
	if r.delivered[i] = done; done && r.staged && r.err == nil {
		r.data.Unpack(r.message(i))
	}
	return done
}

// Arrived reports whether a partition is in the buffer.
func (r *Receiver) Arrived(partition int) (bool, error) {
	if err := r.checkPartition(partition); err != nil {
		return false, err
	}
	if r.posting.Pending() {
		r.shadow.Engine().Advance(nil, false)
		return false, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil || len(r.messages) == 0 {
		return r.err == nil, r.err
	}
	length, each := len(r.bytes)/r.partitions, r.header[0].messageLength
	for i := partition * length / each; i <= min(max((partition+1)*length-1, 0)/each, len(r.messages)-1); i++ {
		if !r.deliver(i) {
			return false, nil
		}
	}
	return r.err == nil, r.err
}

// Finish waits for the messages of a round whose request is done.
func (r *Receiver) Finish() error {
	_ = r.shadow.Engine().AwaitAll(context.Background(), r.Messages()) // the context never ends
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.messages {
		r.deliver(i)
	}
	return r.err
}

// Received is the length of the message, which may be shorter than the buffer. A round has finished.
func (r *Receiver) Received() int { return min(r.header[0].length, len(r.bytes)) }

// Close returns a request whose outcome the caller has to take some time. It must stay posted, or the next receiver would get this one's header.
func (r *Receiver) Close() engine.Request { return r.greeting }
