package socket

import (
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"

	"github.com/shmpi/shmpi/internal/sys/signals"
)

// LongestMessage has room for the roster of a hundred thousand ranks.
const LongestMessage = 16 << 20

// A Conn carries whole messages, and blocks, until it is made a [Pipe]. One goroutine may send while another
// receives, and any may close it, which ends their calls.
type Conn struct {
	transport transport
	tls       *tls.Conn // nil if it shares
	shares    bool
}

// Shares reports whether the other end is on this [Host], so that descriptors can pass.
func (c *Conn) Shares() bool { return c.shares }

// LocalIP is the address at which the other machine reaches this one. It is not valid on one machine.
func (c *Conn) LocalIP() netip.Addr {
	if local, ok := c.transport.LocalAddr().(*net.TCPAddr); ok {
		return local.AddrPort().Addr().Unmap()
	}
	return netip.Addr{}
}

// Close hangs up.
func (c *Conn) Close() { _ = c.transport.Close() }

// HungUp reports whether the other end has closed, even if some of what it sent is still unread.
func (c *Conn) HungUp() bool { return hungUp(c.transport.Conn.(syscall.Conn)) }

func (c *Conn) stream() io.ReadWriter {
	if c.shares {
		return c.transport.Conn
	}
	return c.tls
}

// Bytes is the connection as a plain stream, for a caller that sends no messages.
func (c *Conn) Bytes() io.ReadWriteCloser {
	return struct {
		io.ReadWriter
		io.Closer
	}{c.stream(), &c.transport}
}

// Send sends a message and, if the connection shares and file is not nil, a copy of that.
func (c *Conn) Send(message []byte, file *os.File) error {
	defer signals.MuteSIGPIPE()()
	data := append(binary.LittleEndian.AppendUint32(nil, uint32(len(message))), message...)
	if c.shares && file != nil {
		n, _, err := c.transport.Conn.(*net.UnixConn).WriteMsgUnix(data, rights(file), nil)
		if err != nil || n == len(data) {
			return err
		}
		data = data[n:]
	}
	_, err := c.stream().Write(data)
	return err
}

// Receive returns the next message, and the file that came with it, if any.
func (c *Conn) Receive() (message []byte, file *os.File, err error) {
	head, n := make([]byte, 4), 0
	if c.shares {
		oob, oobn, flags := make([]byte, rightsSize), 0, 0
		if n, oobn, flags, _, err = c.transport.Conn.(*net.UnixConn).ReadMsgUnix(head, oob); err != nil {
			return nil, nil, err
		}
		if file = fileIn(oob[:oobn]); file == nil && flags&syscall.MSG_CTRUNC != 0 {
			return nil, nil, fmt.Errorf("a descriptor did not arrive: %w", syscall.EMFILE)
		}
	}
	if message, err = readMessage(c.stream(), head, n); err != nil && file != nil {
		_ = file.Close()
		file = nil
	}
	return message, file, err
}

// readMessage goes on from the n bytes of the head that have been read.
func readMessage(r io.Reader, head []byte, n int) ([]byte, error) {
	if _, err := io.ReadFull(r, head[n:]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint32(head)
	if length > LongestMessage {
		return nil, fmt.Errorf("a message of %d bytes is past the limit of %d", length, LongestMessage)
	}
	message := make([]byte, length)
	_, err := io.ReadFull(r, message)
	return message, err
}
