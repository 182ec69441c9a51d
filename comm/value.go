package comm

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/observe"
)

// SendValue sends a string, a map, a struct with slices or any other value that encoding/gob can
// encode, as one message. What gob cannot encode, a nil pointer included, is [ErrType].
// So is a receive of the message into any slice but one of bytes.
func SendValue[T any](c *Comm, v T, dest, tag int) error {
	span := observe.Begin()
	data, err := value.Encode(v)
	defer span.Moved("SendValue", dest, tag, len(data))
	if err != nil {
		return opError(c.inner().Failure("SendValue", err))
	}
	return opError(c.inner().Send(&engine.Transfer{Op: "SendValue", Buf: data, Elem: elem.Value, Rank: dest, Tag: tag, Quiet: true}))
}

// RecvValue receives what [SendValue] sent. A message that does not decode as T is consumed, and gives [ErrType].
func RecvValue[T any](c *Comm, source, tag int) (v T, s Status, err error) {
	span := observe.Begin()
	data, status, failure := c.inner().Recv(&engine.Transfer{Op: "RecvValue", Elem: elem.Value, Rank: source, Tag: tag, Appends: true, Quiet: true})
	defer span.Moved("RecvValue", status.Source, status.Tag, len(data))
	if failure != nil || source == ProcNull {
		return v, Status(status), opError(failure)
	}
	if v, err = value.Decode[T](data); err != nil {
		return v, Status{status.Source, status.Tag, 0}, &OpError{"RecvValue", c.Rank(), status.Source, err}
	}
	return v, Status{status.Source, status.Tag, 1}, nil
}
