package socket

import (
	"errors"
	"net"
	"syscall"
)

// A transport is what TLS runs on. Once it is polled it never blocks: Read fails with a
// temporary error, after which TLS resumes where it was, and Write only collects.
type transport struct {
	net.Conn             // inbound
	out         net.Conn // the same, on one machine
	polled      bool
	inFD, outFD int
	pending     []byte // written, of which flushed have gone
	flushed     int
}

// errWouldBlock is a temporary net.Error.
var errWouldBlock error = syscall.EAGAIN

func (t *transport) Read(p []byte) (int, error) {
	if !t.polled {
		return t.Conn.Read(p)
	}
	n, err := receiveNow(t.inFD, p)
	if n == 0 && err == nil {
		return 0, errWouldBlock
	}
	return n, err
}

func (t *transport) Write(p []byte) (int, error) {
	if !t.polled {
		return t.out.Write(p)
	}
	t.pending = append(t.pending, p...)
	return len(p), nil
}

func (t *transport) Close() error {
	_ = t.out.Close()
	return t.Conn.Close()
}

// A Pipe is a stream of bytes over TLS that a spinning rank polls itself, because the runtime's poller
// would take milliseconds to get a turn. The caller serialises all but the last three methods, and makes no
// call of the others once it has begun to Close.
type Pipe struct {
	conn    *Conn
	in, out syscall.RawConn
}

// Pipe takes over a connection that does not share.
func (c *Conn) Pipe() (*Pipe, error) {
	t := &c.transport
	in, inErr := t.Conn.(syscall.Conn).SyscallConn()
	out, outErr := t.out.(syscall.Conn).SyscallConn()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	t.polled = true
	return &Pipe{c, in, out}, errors.Join(in.Control(func(fd uintptr) { t.inFD = int(fd) }), out.Control(func(fd uintptr) { t.outFD = int(fd) }))
}

// Read returns 0, nil when nothing has come.
func (p *Pipe) Read(b []byte) (int, error) {
	n, err := p.conn.tls.Read(b)
	if n > 0 || errors.Is(err, errWouldBlock) {
		err = nil // a lasting one comes again
	}
	return n, err
}

// Write adds to what Flush sends.
func (p *Pipe) Write(b []byte) { _, _ = p.conn.tls.Write(b) }

// Flush sends what the kernel has room for, and reports whether that was all.
// It is no error that the other end has closed: Read says so, after all that had come before.
func (p *Pipe) Flush() (done bool, err error) {
	t := &p.conn.transport
	for t.flushed < len(t.pending) {
		n, err := sendNow(t.outFD, t.pending[t.flushed:])
		if err != nil && !IsHangUp(err) {
			return false, err
		}
		if t.flushed += n; n == 0 {
			return false, nil
		}
	}
	t.pending, t.flushed = t.pending[:0], 0
	return true, nil
}

// Settled reports whether all that was flushed has reached the other host, or never will.
func (p *Pipe) Settled() bool { return !unacknowledged(p.conn.transport.outFD) }

// WhenReadable calls f now, and whenever more has come, until it reports true or the pipe is closed.
func (p *Pipe) WhenReadable(f func() (done bool)) { _ = p.in.Read(func(uintptr) bool { return f() }) }

// WhenWritable is WhenReadable for room to flush.
func (p *Pipe) WhenWritable(f func() (done bool)) { _ = p.out.Write(func(uintptr) bool { return f() }) }

// Close waits for the calls of f that are under way.
func (p *Pipe) Close() { p.conn.Close() }
