package socket

import (
	"errors"
	"net"
	"syscall"
)

// A transport is what TLS runs on. Once it is polled it never blocks: Read fails with a
// temporary error, after which TLS resumes where it was, and Write only collects.
type transport struct {
	net.Conn
	polled  bool
	fd      int
	pending []byte // written, of which flushed have gone
	flushed int
}

// errWouldBlock is a temporary net.Error.
var errWouldBlock error = syscall.EAGAIN

func (t *transport) Read(p []byte) (int, error) {
	if !t.polled {
		return t.Conn.Read(p)
	}
	n, err := receiveNow(t.fd, p)
	if n == 0 && err == nil {
		return 0, errWouldBlock
	}
	return n, err
}

func (t *transport) Write(p []byte) (int, error) {
	if !t.polled {
		return t.Conn.Write(p)
	}
	t.pending = append(t.pending, p...)
	return len(p), nil
}

// A Pipe is a stream of bytes over TLS that a spinning rank polls itself, because the runtime's poller
// would take milliseconds to get a turn. The caller serialises all but the last three methods, and makes no
// call of the others once it has begun to Close.
type Pipe struct {
	conn *Conn
	raw  syscall.RawConn
}

// Pipe takes over a connection that does not share.
func (c *Conn) Pipe() (*Pipe, error) {
	raw, err := c.transport.Conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return nil, err
	}
	return &Pipe{c, raw}, raw.Control(func(fd uintptr) { c.transport.polled, c.transport.fd = true, int(fd) })
}

// Read returns 0, nil when nothing has come.
func (p *Pipe) Read(b []byte) (int, error) {
	n, err := p.conn.tls.Read(b)
	if n > 0 || errors.Is(err, errWouldBlock) {
		err = nil // a lasting one comes again
	}
	return n, err
}

// Write adds to what Flush sends. A failure shows in Read, after all that had come before it.
func (p *Pipe) Write(b []byte) { _, _ = p.conn.tls.Write(b) }

// Flush sends what the kernel has room for, and reports whether that was all. What cannot be sent any more is dropped.
func (p *Pipe) Flush() bool {
	t := &p.conn.transport
	for t.flushed < len(t.pending) {
		n, err := sendNow(t.fd, t.pending[t.flushed:])
		if err != nil {
			break
		}
		if t.flushed += n; n == 0 {
			return false
		}
	}
	t.pending, t.flushed = t.pending[:0], 0
	return true
}

// Settled reports whether all that was flushed has reached the other host, or never will.
func (p *Pipe) Settled() bool { return !unacknowledged(p.conn.transport.fd) }

// WhenReadable calls f now, and whenever more has come, until it reports true or the pipe is closed.
func (p *Pipe) WhenReadable(f func() (done bool)) { _ = p.raw.Read(func(uintptr) bool { return f() }) }

// WhenWritable is WhenReadable for room to flush.
func (p *Pipe) WhenWritable(f func() (done bool)) { _ = p.raw.Write(func(uintptr) bool { return f() }) }

// Close waits for the calls of f that are under way.
func (p *Pipe) Close() { p.conn.Close() }
