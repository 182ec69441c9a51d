package comm

import (
	"slices"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// RecvAppend receives a message of any length and appends it to buf. It matches and receives
// in one step, so unlike [Probe] and [Recv] it is safe when several goroutines take from one source.
func RecvAppend[T any](c *Comm, buf []T, source, tag int) ([]T, Status, error) {
	all, status, failure := c.inner().Recv(&engine.Transfer{
		Op: "RecvAppend", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: source, Tag: tag, Appends: true,
	})
	if failure != nil {
		return buf, Status(status), opError(failure)
	}
	return elem.Slice[T](all), Status(status), nil
}

// IrecvAppend starts a [RecvAppend], which appends to *buf before the request is done. The status counts the new elements.
// Several may be pending on one buf, and append in the order in which they finish; *buf is the
// library's until all are done. A nil buf is [ErrBuffer].
func IrecvAppend[T any](c *Comm, buf *[]T, source, tag int) Request {
	t := engine.Transfer{Op: "IrecvAppend", Elem: elem.Of[T](), Rank: source, Tag: tag, Quiet: true}
	defer observe.Begin().Moved(t.Op, source, tag, 0)
	return irecvInto(c, &t, sliceDestination[T]{buf}, buf == nil)
}

var errNilPointer = fault.New(fault.Buffer, "the pointer to receive into is nil")

func irecvInto(c *Comm, t *engine.Transfer, into engine.Destination, isNil bool) Request {
	if isNil {
		t.Elem = elem.Refused(errNilPointer)
	}
	if t.Elem.Err != nil { // the request only carries the error
		return Request(c.inner().Irecv(t))
	}
	return Request(c.inner().IrecvInto(t, into))
}

// A sliceDestination is the engine.Destination of IrecvAppend.
type sliceDestination[T any] struct{ buf *[]T }

// Open takes the spare capacity for this receive, so that another cannot write there too.
func (d sliceDestination[T]) Open() []byte {
	whole := *d.buf
	*d.buf = slices.Clip(whole)
	return elem.Bytes(whole)
}

func (d sliceDestination[T]) Restore(all []byte) { _, _ = d.Store(all, len(all)) }

func (d sliceDestination[T]) Store(all []byte, start int) (count int, err error) {
	whole := elem.Slice[T](all)
	message := whole[elem.Of[T]().Count(start):]
	if len(*d.buf)+len(message) == len(whole) && whole != nil {
		*d.buf = whole
	} else { // another receive has appended meanwhile
		*d.buf = append(*d.buf, message...)
	}
	return len(message), nil
}
