// Package partitioned is MPI's partitioned messages: persistent ones, whose parts leave as soon as the program has filled them.
//
// A sender cuts its buffer into messages of whole partitions, each with a tag of its own on the communicator's shadow.
// When it is made, it tells its receiver how, in one header. Headers travel in order, which is what pairs the two ends.
package partitioned

import (
	"cmp"
	"sync"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

const (
	// A shorter message would cost more to start than sending it early gains.
	leastMessage = 16 << 10
	mostMessages = 64
)

// A header has no pointers, so it travels as it is.
type header struct {
	tag                   int // the program's, of which the header's own has only the low bits
	length, messageLength int // the last message may be shorter
	firstTag              int
}

func (h *header) messages() int { return max((h.length+h.messageLength-1)/h.messageLength, 1) }

// An end is what a Sender and a Receiver have in common.
type end struct {
	op         string
	shadow     *engine.Comm
	rank, tag  int
	data       datatype.Buffer
	partitions int
	bytes      []byte // the data, or else a copy without their gaps
	staged     bool

	header   [1]header
	greeting engine.Request // the header's

	mu       sync.Mutex
	messages []engine.Request // of this round
	err      error
}

func (e *end) init(c *engine.Comm, op string, rank, tag int, data datatype.Buffer, partitions int) error {
	if failure := cmp.Or(c.Usable(op), c.CheckEnvelope(rank, tag, false)); failure != nil {
		return failure.Err
	}
	e.op, e.shadow, e.rank, e.tag, e.data, e.partitions = op, c.Shadow(), rank, tag, data, partitions
	own, dense := data.View()
	if e.bytes, e.staged = own, !dense; e.staged {
		e.bytes = make([]byte, data.Len())
	}
	return nil
}

func (e *end) transfer(buf []byte, tag int) *engine.Transfer {
	return &engine.Transfer{Op: e.op, Buf: buf, Elem: elem.Byte, Rank: e.rank, Tag: tag}
}

func (e *end) headerTransfer() *engine.Transfer {
	return e.transfer(elem.Bytes(e.header[:]), construct.HeaderTags+e.tag%construct.TagsOfAKind)
}

// message returns the bytes of message i, and where they start.
func (e *end) message(i int) (buf []byte, offset int) {
	offset = i * e.header[0].messageLength
	return e.bytes[offset:min(offset+e.header[0].messageLength, e.header[0].length)], offset
}

func (e *end) checkPartition(partition int) error {
	if uint(partition) >= uint(e.partitions) {
		return fault.New(fault.Arg, "no such partition as %d: they run from 0 to %d", partition, e.partitions-1)
	}
	return nil
}

// Span covers the memory of a partition. It is empty if there is no such partition.
func (e *end) Span(partition int) (span datatype.Run) {
	if e.checkPartition(partition) == nil && len(e.bytes) > 0 {
		span, _ = e.data.Part(partition, e.partitions).Span() // it lies in memory, and so cannot overflow
	}
	return span
}

// Messages are what a round has to wait for, once the request of its Start is done.
func (e *end) Messages() []engine.Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.messages
}
