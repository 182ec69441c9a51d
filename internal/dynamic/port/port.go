// Package port lets the leaders of two groups that know nothing of each other meet.
package port

import (
	"encoding/base64"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
)

// A port's name is this prefix and a socket.Address. It holds the secret, so no error repeats it.
const prefix = "shmpi-port-"

func nameOf(a socket.Address) string {
	return prefix + base64.RawURLEncoding.EncodeToString(elem.Bytes([]socket.Address{a}))
}

func parse(name string) (socket.Address, error) {
	address := make([]socket.Address, 1)
	text, ok := strings.CutPrefix(strings.TrimSpace(name), prefix) // it may have come in a file
	data, err := base64.RawURLEncoding.DecodeString(text)
	if !ok || err != nil || len(data) != len(elem.Bytes(address)) {
		return address[0], fault.New(fault.Port, "the %d characters are not the name of a port from OpenPort", len(name))
	}
	copy(elem.Bytes(address), data)
	return address[0], nil
}

// A client has said what it has to say first, and waits for its turn.
type client struct {
	conn     *socket.Conn
	greeting []byte
	tries    byte
	next     <-chan reply // its next message
}

type port struct {
	listener *socket.Listener
	clients  chan client  // its blocked senders are the queue
	waiting  atomic.Int64 // in the queue
	closed   chan struct{}
}

var (
	mu   sync.Mutex
	open = map[socket.Address]*port{}
)

// Open returns the name of a new port. It serves other machines if at is valid.
func Open(at netip.AddrPort) (name string, err error) {
	p := &port{clients: make(chan client), closed: make(chan struct{})}
	if p.listener, err = socket.Listen(p.queue); err == nil && at.IsValid() {
		if err = p.listener.Widen(at); err != nil {
			p.listener.Close()
		}
	}
	if err != nil {
		return "", fault.New(fault.Port, "cannot open a port: %v", err)
	}
	mu.Lock()
	defer mu.Unlock()
	open[p.listener.Address()] = p
	return nameOf(p.listener.Address()), nil
}

func (p *port) queue(conn *socket.Conn) {
	if message, err := receive(conn); err == nil && len(message) > 0 {
		last := len(message) - 1
		c := client{conn, message[:last], message[last], inBackground(func() ([]byte, error) { return receive(conn) })}
		p.waiting.Add(1)
		defer p.waiting.Add(-1)
		select {
		case p.clients <- c:
			return
		case <-c.next: // whatever it is, the client has given up, and must not hold a descriptor
		case <-p.closed:
		}
	}
	conn.Close()
}

func find(name string) (*port, error) {
	address, err := parse(name)
	if p := open[address]; p != nil || err != nil {
		return p, err
	}
	return nil, fault.New(fault.Port, "the port is closed, or another process opened it")
}

// Close refuses the clients that wait, and leaves alone those that were accepted.
func Close(name string) error {
	mu.Lock()
	defer mu.Unlock()
	p, err := find(name)
	if err == nil {
		p.close()
	}
	return err
}

// CloseAll closes every port of this process.
func CloseAll() {
	mu.Lock()
	defer mu.Unlock()
	for _, p := range open {
		p.close()
	}
}

func (p *port) close() {
	delete(open, p.listener.Address())
	p.listener.Close()
	close(p.closed)
}
