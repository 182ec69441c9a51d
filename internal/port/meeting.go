package port

import (
	"context"
	"errors"
	"net/netip"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
)

// A Meeting is one leader's end of a connection through a port. The first Swap makes it:
//
//	client: greeting ->      at once
//	        <- greeting      when the server accepts
//	client: nothing ->       to say that it has not given up
//
// Only that one heeds the context. After it both groups are inside the call, so the rest is quick.
type Meeting struct {
	ctx    context.Context
	name   string
	server bool
	conn   *socket.Conn
}

// Accept returns the meeting with the next client of a port of this process.
func Accept(ctx context.Context, name string) *Meeting {
	return &Meeting{ctx: ctx, name: name, server: true}
}

// Connect returns the meeting with the server of a port.
func Connect(ctx context.Context, name string) *Meeting { return &Meeting{ctx: ctx, name: name} }

// Swap implements engine.Meeting.
func (m *Meeting) Swap(ours []byte) (theirs []byte, err error) {
	switch {
	case m.conn == nil && m.server:
		return m.accept(ours)
	case m.conn == nil:
		return m.connect(ours)
	case m.server:
		if theirs, err = receive(m.conn); err == nil {
			err = m.conn.Send(ours, nil)
		}
	default:
		theirs, err = ask(m.conn, ours)
	}
	if err != nil {
		return nil, fault.New(fault.Port, "the other group's leader went away: %v", err)
	}
	return theirs, nil
}

func (m *Meeting) accept(ours []byte) ([]byte, error) {
	mu.Lock()
	p, err := find(m.name)
	mu.Unlock()
	for err == nil && m.ctx.Err() == nil {
		select {
		case c := <-p.clients:
			if m.begin(c.conn, func() error { return c.call(ours) }) == nil {
				return c.greeting, nil
			}
		case <-p.closed:
			err = fault.New(fault.Port, "the port was closed")
		case <-m.ctx.Done():
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, context.Cause(m.ctx)
}

func (m *Meeting) connect(ours []byte) (theirs []byte, err error) {
	address, err := parse(m.name)
	if err != nil {
		return nil, err
	}
	conn, err := socket.Dial(m.ctx, &address)
	if err == nil {
		err = m.begin(conn, func() (err error) {
			theirs, err = ask(conn, ours)
			return err
		})
	}
	if err == nil {
		err = conn.Send(nil, nil)
	}
	switch {
	case err == nil:
		return theirs, nil
	case m.ctx.Err() != nil:
		return nil, context.Cause(m.ctx)
	case errors.Is(err, socket.ErrHostOnly):
		return nil, fault.New(fault.Port, "cannot connect to the port: %v; open it with the hint ip_address, or set SHMPI_IP_ADDRESS for its job", err)
	default:
		return nil, fault.New(fault.Port, "the port is closed or out of reach: %v", err)
	}
}

// begin makes conn the meeting's if greet succeeds before the context ends, and closes it otherwise.
func (m *Meeting) begin(conn *socket.Conn, greet func() error) error {
	stop := context.AfterFunc(m.ctx, conn.Close)
	if err := greet(); !stop() || err != nil {
		conn.Close()
		return errors.Join(m.ctx.Err(), err)
	}
	m.conn = conn
	return nil
}

func ask(conn *socket.Conn, question []byte) ([]byte, error) {
	if err := conn.Send(question, nil); err != nil {
		return nil, err
	}
	return receive(conn)
}

func receive(conn *socket.Conn) ([]byte, error) {
	message, file, err := conn.Receive()
	if file != nil {
		_ = file.Close()
	}
	return message, err
}

// Begun implements engine.Meeting.
func (m *Meeting) Begun() bool { return m.conn != nil }

// LocalIP implements engine.Meeting.
func (m *Meeting) LocalIP() netip.Addr { return m.conn.LocalIP() }

// Close ends the meeting.
func (m *Meeting) Close() {
	if m.conn != nil {
		m.conn.Close()
	}
}
