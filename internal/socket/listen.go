package socket

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/sys/nofork"
)

// mostHandshakes bounds the memory that strangers can tie up. One more drops the oldest.
const mostHandshakes = 1024

// A Listener lets in those who hold the secret in its address. Any goroutine may call its methods.
type Listener struct {
	serve  func(*Conn)
	secret [32]byte

	mu      sync.Mutex
	address Address
	sockets []net.Listener     // nil once closed
	shaking []net.Conn         // oldest first
	halves  map[token]net.Conn // the second socket of each connection whose first is shaking; nil until it comes
}

// Listen serves this machine. Each connection that is let in is serve's own, on a goroutine of its own.
func Listen(serve func(*Conn)) (*Listener, error) {
	l := &Listener{serve: serve, halves: map[token]net.Conn{}}
	var name [8]byte
	_, _ = rand.Read(name[:]) // never fails
	_, _ = rand.Read(l.secret[:])
	l.address = Address{Host: ThisHost(), Name: binary.LittleEndian.Uint64(name[:]), Secret: l.secret}
	socket, err := net.Listen("unix", l.address.unix())
	if err != nil {
		return nil, err
	}
	l.listenOn(socket)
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
	l.listenOn(socket)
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

func (l *Listener) listenOn(socket net.Listener) {
	nofork.Mark(socket.(syscall.Conn))
	spare := new(spareDescriptor)
	spare.take()
	l.sockets = append(l.sockets, socket)
	go l.acceptAll(socket, spare)
}

func (l *Listener) acceptAll(socket net.Listener, spare *spareDescriptor) {
	defer spare.release()
	for shortage := time.Duration(0); ; {
		conn, err := socket.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err == nil:
			shortage = 0
			l.dropOldest(mostHandshakes)
			l.mu.Lock()
			l.shaking = append(l.shaking, conn)
			l.mu.Unlock()
			go l.admit(conn)
		case !hasDialer(socket.(syscall.Conn)): // Linux looks for a descriptor first
			time.Sleep(shortagePause)
		case shortage >= shortagePatience && spare.take():
			spare.refuse(socket)
		default:
			l.dropOldest(fewHandshakes)
			time.Sleep(shortagePause)
			shortage += shortagePause
		}
	}
}

const (
	// After shortagePatience without descriptors, a listener refuses dialers, who would otherwise wait for good.
	shortagePatience, shortagePause = 2 * time.Second, 10 * time.Millisecond
	// More than fewHandshakes may be the cause of a shortage.
	fewHandshakes = 16
)

// A spareDescriptor is given up so that a dialer can be accepted, if only to be refused.
type spareDescriptor struct{ file *os.File }

// take reports whether there is one.
func (s *spareDescriptor) take() bool {
	if s.file == nil {
		s.file, _ = os.Open(os.DevNull)
	}
	return s.file != nil
}

func (s *spareDescriptor) refuse(socket net.Listener) {
	s.release()
	defer s.take()
	if conn, err := socket.Accept(); err == nil {
		_, _ = conn.Write(greeting(outOfDescriptors)) // it learns of the refusal either way
		_ = conn.Close()
	}
}

func (s *spareDescriptor) release() {
	_ = s.file.Close() // a nil file only gives an error
	s.file = nil
}

// dropOldest ends a handshake if the given number are under way.
func (l *Listener) dropOldest(handshakes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.shaking) >= handshakes {
		_ = l.shaking[0].Close()
		l.shaking = slices.Delete(l.shaking, 0, 1)
	}
}

func (l *Listener) admit(conn net.Conn) {
	c := &Conn{transport: transport{Conn: conn, out: conn}}
	err := l.handshake(c)
	l.mu.Lock()
	l.shaking = slices.DeleteFunc(l.shaking, func(other net.Conn) bool { return other == conn })
	closed := l.sockets == nil
	l.mu.Unlock()
	switch {
	case errors.Is(err, errSecondSocket):
	case err != nil || closed:
		c.Close()
	default:
		l.serve(c)
	}
}

var errSecondSocket = errors.New("the handshake of the first socket has taken this one over")

func (l *Listener) handshake(c *Conn) (err error) {
	conn := c.transport.Conn
	if c.shares, err = prepare(conn); err != nil {
		return err
	}
	if c.shares { // with no deadline: a process of our own may well be stopped in a debugger
		var secret [32]byte
		if hearGreeting(conn, secret[:]) != nil || subtle.ConstantTimeCompare(secret[:], l.secret[:]) == 0 {
			return errStranger
		}
		_, err := conn.Write(greeting(version))
		return err
	}
	var t token
	if err := conn.SetReadDeadline(time.Now().Add(Silence)); err != nil {
		return err
	}
	if err := hearGreeting(conn, t[:]); err != nil {
		return err
	}
	if err := l.pair(c, t); err != nil {
		return err
	}
	return c.secureAsListener(&l.secret)
}

// pair answers a greeting, and gives c its outbound socket if the dialer opens one.
func (l *Listener) pair(c *Conn, t token) error {
	conn := c.transport.Conn
	l.mu.Lock()
	second, isSecond := l.halves[t]
	if isSecond && second == nil {
		l.halves[t] = conn
	} else if !isSecond {
		l.halves[t] = nil
	}
	l.mu.Unlock()
	if second != nil {
		return errStranger
	}
	_, err := conn.Write(greeting(version))
	if isSecond {
		return errSecondSocket
	}
	if err == nil {
		_, err = io.ReadFull(conn, []byte{0})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	c.transport.out = cmp.Or(l.halves[t], conn)
	delete(l.halves, t)
	return err
}
