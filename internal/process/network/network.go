// Package network gives a process's engine its links: rings within the segment, and sockets to other segments.
//
// It runs the handshakes on goroutines of its own, without the engine's lock, and hands the engine their outcomes.
package network

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// A Network is the engine.Links of a real process.
type Network struct {
	Engine  *engine.Engine
	Segment *segment.Segment
	// WasFinalized, if set, says whether a rank of this job, which listens no more, left by MPI_Finalize. It may block.
	WasFinalized func(rank int) bool

	listener *socket.Listener // guarded by the engine's lock
	spanning sync.RWMutex     // held by Span
}

func (*Network) Local(pool *link.Pool, rank int) link.Link { return link.NewShared(pool, rank) }

func (n *Network) Listen(ip netip.Addr) (address socket.Address, err error) {
	if n.listener == nil {
		if n.listener, err = socket.Listen(n.accept); err != nil {
			return address, fault.New(fault.Port, "cannot listen for other jobs: %v", err)
		}
	}
	if ip.IsValid() {
		if err := n.listener.Widen(netip.AddrPortFrom(ip, 0)); err != nil {
			return address, fault.New(fault.Port, "cannot listen for other hosts: %v", err)
		}
	}
	return n.listener.Address(), nil
}

func (n *Network) Close() { n.listener.Close() }

// Span makes the world that of a job on several hosts, which reach this one at ip.
// allgather gives every rank the bytes of each, in rank order.
func (n *Network) Span(world *engine.Comm, ip netip.Addr, allgather func(mine []byte) ([][]byte, error)) error {
	// A rank that is done sooner must not connect yet: its first frame would name a rank that this world does not have.
	n.spanning.Lock()
	defer n.spanning.Unlock()
	mine, err := n.Engine.Listen(ip)
	if err != nil {
		return err
	}
	all, err := allgather(elem.Bytes([]engine.Endpoint{mine}))
	if err != nil {
		return err
	}
	endpoints := make([]engine.Endpoint, len(all))
	for rank, data := range all {
		if into := elem.Bytes(endpoints[rank:][:1]); copy(into, data) != len(into) {
			return engine.ErrGarbled
		}
	}
	return world.Span(endpoints)
}

func (n *Network) accept(socket *socket.Conn) {
	conn := &connection{socket: socket, own: n.Segment}
	greeting, err := conn.receiveHello()
	if err != nil || greeting == nil {
		conn.Close()
		return
	}
	n.spanning.RLock()
	defer n.spanning.RUnlock()
	n.Engine.Accept(conn, greeting)
}

func (n *Network) Dial(p *engine.Peer, to engine.Endpoint, greeting engine.Hello) {
	go func() {
		for p.Dialed(n.greet(&to, &greeting)) {
			time.Sleep(redialPause)
		}
	}()
}

const (
	redialPause = time.Millisecond
	// A listener may hang up because it is closing, or is short of descriptors. Another try tells which.
	mostHangUps = 3
)

// greet connects, and returns the answer to the greeting. It may return a connection with an error.
func (n *Network) greet(to *engine.Endpoint, greeting *engine.Hello) (conn engine.Connection, answer *engine.Hello, err error) {
	for hangUps := 0; ; hangUps++ {
		conn, answer, err = n.greetOnce(to, greeting)
		refused := errors.Is(err, syscall.ECONNREFUSED)
		if refused && to.Job == greeting.From.Job && n.WasFinalized != nil && n.WasFinalized(int(to.Rank)) {
			return conn, nil, link.ErrFinalized
		}
		if refused || !socket.IsHangUp(err) || hangUps == mostHangUps {
			return conn, answer, err
		}
		if conn != nil {
			conn.Close()
		}
		time.Sleep(redialPause)
	}
}

func (n *Network) greetOnce(to *engine.Endpoint, greeting *engine.Hello) (engine.Connection, *engine.Hello, error) {
	socket, err := socket.Dial(context.Background(), &to.Address)
	if err != nil {
		return nil, nil, err
	}
	conn := &connection{socket: socket, own: n.Segment}
	if err := conn.Answer(greeting); err != nil {
		return conn, nil, err
	}
	answer, err := conn.receiveHello()
	return conn, answer, err
}
