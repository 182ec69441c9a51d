// Package overfd lets two processes swap the names of their ports over a socket of the program's, for MPI_Comm_join.
package overfd

import (
	"bytes"
	"errors"
	"io"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/fault"
)

// Each end sends one card, and so knows how much to read: the magic, the name, and zeros. A port checks the version itself.
const magic, cardSize = "shmpi port ", 1088

// LocalIP is the address of this end, if the other may be on another host.
func LocalIP(fd int) (ip netip.Addr, err error) {
	address, err := unix.Getsockname(fd)
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		ip = netip.AddrFrom4(a.Addr)
	case *unix.SockaddrInet6:
		ip = netip.AddrFrom16(a.Addr).Unmap()
	case nil:
		return ip, fault.New(fault.Arg, "the descriptor %d is no socket: %v", fd, err)
	}
	if ip.IsLoopback() {
		ip = netip.Addr{}
	}
	return ip, nil
}

// Swap leaves nothing of its own in the socket. An empty name says that its end has failed.
func Swap(fd int, ours string) (theirs string, err error) {
	card := make([]byte, cardSize)
	copy(card, magic+ours)
	err = move(fd, card, unix.POLLOUT, func(b []byte) (int, error) { return unix.SendmsgN(fd, b, nil, nil, unix.MSG_NOSIGNAL) })
	if err == nil {
		err = move(fd, card, unix.POLLIN, func(b []byte) (int, error) { return unix.Read(fd, b) })
	}
	if err != nil {
		return "", fault.New(fault.Port, "the socket has failed: %v", err)
	}
	return nameOn(card)
}

func nameOn(card []byte) (string, error) {
	name, ok := bytes.CutPrefix(bytes.TrimRight(card, "\x00"), []byte(magic))
	switch {
	case !ok:
		return "", fault.New(fault.Port, "the other end of the socket has not called shmpi's Comm_join")
	case len(name) == 0:
		return "", fault.New(fault.Port, "the other end of the socket could not open a port")
	default:
		return string(name), nil
	}
}

// move waits for a socket that the program has made nonblocking, too.
func move(fd int, b []byte, event int16, some func([]byte) (int, error)) error {
	for len(b) > 0 {
		switch n, err := some(b); {
		case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EINTR):
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, -1) // the next try finds any failure
		case err != nil:
			return err
		case n == 0:
			return io.ErrUnexpectedEOF
		default:
			b = b[n:]
		}
	}
	return nil
}
