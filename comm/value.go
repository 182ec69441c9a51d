package comm

import (
	"cmp"
	"context"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// SendValue sends a string, a map, a struct with slices or any other value that encoding/gob can encode, as one message.
// gob's rules hold: unexported fields stay behind, and the receiver's type need only be like the sender's.
// Strings, and slices whose elements have no pointers and only exported fields, are copied as they lie in memory.
//
// What cannot be encoded is [ErrType]: a nil pointer, a function, a value with a cycle or of more than a million
// levels, or one of 8 GiB that is not copied whole. So is a receive of the message into any slice but one of bytes.
func SendValue[T any](c *Comm, v T, dest, tag int) error {
	span, t := observe.Begin(), valueTransfer("SendValue", dest, tag)
	err := encodeInto(&t, v)
	defer span.Moved(t.Op, dest, tag, len(t.Buf))
	if err != nil {
		return opError(c.inner().Failure(t.Op, err))
	}
	return opError(c.inner().Send(&t))
}

// RecvValue receives what [SendValue] sent. A message that does not decode as T is consumed, and gives [ErrType].
func RecvValue[T any](c *Comm, source, tag int) (v T, s Status, err error) {
	span, t := observe.Begin(), valueTransfer("RecvValue", source, tag)
	t.Appends = true
	data, status, failure := c.inner().Recv(&t)
	defer span.Moved(t.Op, status.Source, status.Tag, len(data))
	if failure != nil || source == ProcNull {
		return v, Status(status), opError(failure)
	}
	if v, err = value.Adopt[T](data); err != nil {
		return v, Status{status.Source, status.Tag, 0}, &OpError{t.Op, c.Rank(), status.Source, err}
	}
	return v, Status{status.Source, status.Tag, 1}, nil
}

// IsendValue starts a [SendValue]. It has encoded v when it returns, so v may be changed at once.
func IsendValue[T any](c *Comm, v T, dest, tag int) Request {
	span, t := observe.Begin(), valueTransfer("IsendValue", dest, tag)
	if err := encodeInto(&t, v); err != nil {
		t.Elem = elem.Refused(err)
	}
	defer span.Moved(t.Op, dest, tag, len(t.Buf))
	return Request(c.inner().Isend(&t))
}

// IrecvValue starts a [RecvValue], which replaces *v before the request is done. A receive that fails leaves *v alone.
// A nil v is [ErrBuffer]. A type's own decoding methods run inside the library, so they must call nothing in this module.
func IrecvValue[T any](c *Comm, v *T, source, tag int) Request {
	t := valueTransfer("IrecvValue", source, tag)
	defer observe.Begin().Moved(t.Op, source, tag, 0)
	return irecvInto(c, &t, valueDestination[T]{v}, v == nil)
}

// SendrecvValue is [Sendrecv] of values. It sends v as it was at the call, so into may point to it. See [IrecvValue].
func SendrecvValue[S, R any](c *Comm, v S, dest, sendTag int, into *R, source, recvTag int) (Status, error) {
	const op = "SendrecvValue"
	span, own := observe.Begin(), c.inner()
	out, in := valueTransfer(op, dest, sendTag), valueTransfer(op, source, recvTag)
	err := encodeInto(&out, v)
	defer span.Moved(op, dest, sendTag, len(out.Buf))
	if into == nil {
		err = errNilPointer
	}
	// If either is refused, neither starts.
	refusal := cmp.Or(own.Usable(op), own.CheckEnvelope(dest, sendTag, false), own.CheckEnvelope(source, recvTag, true), own.Failure(op, err))
	if refusal != nil {
		refusal.Op = op
		return Status{AnySource, AnyTag, 0}, opError(refusal)
	}
	send, receive := own.Isend(&out), own.IrecvInto(&in, valueDestination[R]{into})
	_, sendFailure := send.Wait(context.Background())
	if sendFailure != nil {
		receive.Cancel()
	}
	status, failure := receive.Wait(context.Background())
	return Status(status), opError(cmp.Or(sendFailure, failure))
}

func valueTransfer(op string, rank, tag int) engine.Transfer {
	return engine.Transfer{Op: op, Elem: elem.Value, Rank: rank, Tag: tag, Quiet: true}
}

func encodeInto[T any](t *engine.Transfer, v T) (err error) {
	t.Buf, err = value.Encode(v)
	return err
}

// A valueDestination is the engine.Destination of IrecvValue.
type valueDestination[T any] struct{ v *T }

func (valueDestination[T]) Open() []byte   { return nil }
func (valueDestination[T]) Restore([]byte) {}

func (d valueDestination[T]) Store(message []byte, _ int) (count int, err error) {
	defer func() {
		if cause := recover(); cause != nil { // it would come out of any call that happens to make progress
			err = fault.New(fault.Type, "decoding the message as %T panicked: %v", *d.v, cause)
		}
	}()
	v, err := value.Adopt[T](message)
	if err != nil {
		return 0, err
	}
	*d.v = v
	return 1, nil
}
