package comm

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
)

// A Status describes a message that was received or probed.
type Status struct{ Source, Tag, Count int } // Count is in elements

// Send sends buf to rank dest, and returns when buf may be changed. Tags run from 0 to 1<<31-1.
//
// Up to 4 KiB a Send does not wait for its receive, unless the receiver already holds 64 MiB of unmatched messages. It may
// wait for room in the link, which the receiver makes in any call. Past 256 KiB it always waits for its receive, and in between it may.
//
// Messages that fit the same receive arrive in the order they were started.
func Send[T any](c *Comm, buf []T, dest, tag int) error {
	return opError(c.inner().Send(&engine.Transfer{Op: "Send", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: dest, Tag: tag}))
}

// Ssend is [Send], but returns only once a receive has matched the message.
func Ssend[T any](c *Comm, buf []T, dest, tag int) error {
	return opError(c.inner().Send(&engine.Transfer{Op: "Ssend", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: dest, Tag: tag, Synchronous: true}))
}

// Recv waits for a message from source, or [AnySource], with this tag, or [AnyTag], and puts it at the start of buf.
//
// A message that is too long fills buf and gives [ErrTruncated]. One of another layout leaves buf alone and
// gives [ErrType]. Either way the message is consumed, and the status says where it came from.
func Recv[T any](c *Comm, buf []T, source, tag int) (Status, error) {
	_, status, failure := c.inner().Recv(&engine.Transfer{Op: "Recv", Buf: elem.Bytes(buf), Elem: elem.Of[T](), Rank: source, Tag: tag})
	return Status(status), opError(failure)
}

// Sendrecv sends and receives at once, so ranks that all do it cannot block each other.
// With the same slice twice it replaces the contents; any other overlap is [ErrBuffer].
func Sendrecv[T any](c *Comm, send []T, dest, sendTag int, recv []T, source, recvTag int) (Status, error) {
	t := elem.Of[T]()
	status, failure := c.inner().Sendrecv(
		&engine.Transfer{Op: "Sendrecv", Buf: elem.Bytes(send), Elem: t, Rank: dest, Tag: sendTag},
		&engine.Transfer{Op: "Sendrecv", Buf: elem.Bytes(recv), Elem: t, Rank: source, Tag: recvTag})
	return Status(status), opError(failure)
}

// Probe waits for the message that [Recv] would take, and describes it without receiving it.
// If it cannot be received as T, the error is [ErrType], and the message stays.
func Probe[T any](c *Comm, source, tag int) (Status, error) {
	m, _, failure := c.inner().Probe(&engine.Transfer{Op: "Probe", Elem: elem.Of[T](), Rank: source, Tag: tag}, true)
	return Status(m.Status), opError(failure)
}

// Iprobe is [Probe], but reports false at once if there is no such message yet.
func Iprobe[T any](c *Comm, source, tag int) (Status, bool, error) {
	m, found, failure := c.inner().Probe(&engine.Transfer{Op: "Iprobe", Elem: elem.Of[T](), Rank: source, Tag: tag}, false)
	return Status(m.Status), found, opError(failure)
}
