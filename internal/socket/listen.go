package socket

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// mostHandshakes bounds the memory that strangers can tie up. One more drops the oldest.
const mostHandshakes = 1024

// A Listener lets in those who hold the secret in its address. Any goroutine may call its methods.
type Listener struct {
	serve  func(*Conn)
	secret [32]byte

	mu      sync.Mutex
	address Address
	sockets []net.Listener // nil once closed
	shaking []net.Conn     // oldest first
}

// Listen serves this machine. Each connection that is let in is serve's own, on a goroutine of its own.
func Listen(serve func(*Conn)) (*Listener, error) {
	l := &Listener{serve: serve}
	var name [8]byte
	_, _ = rand.Read(name[:]) // never fails
	_, _ = rand.Read(l.secret[:])
	l.address = Address{Host: ThisHost(), Name: binary.LittleEndian.Uint64(name[:]), Secret: l.secret}
	socket, err := net.Listen("unix", l.address.unix())
	if err != nil {
		return nil, err
	}
	l.sockets = append(l.sockets, socket)
	go l.acceptAll(socket)
	return l, nil
}

// Widen makes the listener serve other machines too, at one address of this one, unless it does already. Port 0 means any.
func (l *Listener) Widen(at netip.AddrPort) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.sockets == nil:
		return net.ErrClosed
	case l.address.Port != 0:
		return nil
	case !at.IsValid() || at.Addr().IsUnspecified():
		return errors.New("other hosts need one IP address of this one to connect to")
	}
	socket, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(at))
	if err != nil {
		return err
	}
	l.address.IP, l.address.Port = at.Addr().As16(), uint64(socket.Addr().(*net.TCPAddr).Port)
	l.sockets = append(l.sockets, socket)
	go l.acceptAll(socket)
	return nil
}

// Address is what a dialer needs.
func (l *Listener) Address() Address {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.address
}

// Close leaves alone the connections that were let in, and one may still be on its way to serve.
func (l *Listener) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, socket := range l.sockets {
		_ = socket.Close()
	}
	for _, conn := range l.shaking {
		_ = conn.Close()
	}
	l.sockets = nil
}

func (l *Listener) acceptAll(socket net.Listener) {
	for {
		conn, err := socket.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		l.mu.Lock()
		if n := len(l.shaking); n == mostHandshakes || err != nil && n > 0 { // the error is a shortage of descriptors
			_ = l.shaking[0].Close()
			l.shaking = slices.Delete(l.shaking, 0, 1)
		}
		if err == nil {
			l.shaking = append(l.shaking, conn)
			go l.admit(conn)
		}
		l.mu.Unlock()
		if err != nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (l *Listener) admit(conn net.Conn) {
	c, err := handshake(conn, &l.secret, false)
	l.mu.Lock()
	l.shaking = slices.DeleteFunc(l.shaking, func(other net.Conn) bool { return other == conn })
	closed := l.sockets == nil
	l.mu.Unlock()
	if err != nil || closed {
		_ = conn.Close()
		return
	}
	l.serve(c)
}
