package port

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
)

// A Meeting is one leader's end of a connection through a port. Each Swap is a question and its answer:
//
//	client: greeting, tries ->   at once
//	        <- greeting          when the server accepts
//	client: roster ->
//	        <- roster            or fault.Again, if the server has passed the client over
//
// Either leader, or a member of its group, may be stopped at any point. So once they have greeted each other, each
// has a time for its answer, after which the other heeds its context, and the server turns to the next client.
// A Swap that returns fault.Again leaves the Meeting ready for a first Swap.
type Meeting struct {
	ctx       context.Context
	interrupt func()
	name      string
	server    bool
	tries     byte // for which the client has been too slow
	conn      *socket.Conn

	// The server's.
	port *port
	next <-chan reply // the client's
}

// leastPatience is the time for an answer. A server doubles it with each try, so that a client who is only slow is served in the end.
const leastPatience = 500 * time.Millisecond

// Accept returns the meeting with the next client of a port of this process.
func Accept(ctx context.Context, name string) *Meeting {
	m := Connect(ctx, name)
	m.server = true
	return m
}

// Connect returns the meeting with the server of a port.
func Connect(ctx context.Context, name string) *Meeting {
	m := &Meeting{name: name}
	m.ctx, m.interrupt = context.WithCancel(ctx)
	return m
}

// Interrupt implements construct.Meeting.
func (m *Meeting) Interrupt() { m.interrupt() }

// Swap implements construct.Meeting.
func (m *Meeting) Swap(ours []byte) (theirs []byte, err error) {
	switch {
	case m.conn == nil && m.server:
		return m.accept(ours)
	case m.conn == nil:
		return m.connect(ours)
	case m.server:
		return m.answer(ours)
	default:
		return m.askAgain(ours)
	}
}

func (m *Meeting) accept(ours []byte) (theirs []byte, err error) {
	mu.Lock()
	m.port, err = find(m.name)
	mu.Unlock()
	for err == nil && m.ctx.Err() == nil {
		select {
		case c := <-m.port.clients:
			if c.conn.Send(ours, nil) == nil { // a greeting fits in the socket's buffer
				m.conn, m.tries, m.next = c.conn, c.tries, c.next
				return c.greeting, nil
			}
			c.conn.Close()
		case <-m.port.closed:
			err = fault.New(fault.Port, "the port was closed")
		case <-m.ctx.Done():
		}
	}
	return nil, cmp.Or(err, context.Cause(m.ctx))
}

// answer is the server's second Swap.
func (m *Meeting) answer(ours []byte) ([]byte, error) {
	r := m.await(m.next)
	// The client may have given up after it asked, while this process was stopped.
	if r.err == nil && !m.conn.HungUp() {
		conn := m.conn
		if m.await(inBackground(func() ([]byte, error) { return nil, conn.Send(ours, nil) })).err == nil {
			return r.message, nil
		}
	} else {
		_ = m.conn.Send(fault.Pack(nil, fault.Again), nil) // fails if the client has gone
	}
	m.hangUp()
	return nil, cmp.Or(context.Cause(m.ctx), fault.Again)
}

// askAgain is the client's second Swap.
func (m *Meeting) askAgain(ours []byte) ([]byte, error) {
	conn := m.conn
	r := m.await(inBackground(func() ([]byte, error) { return ask(conn, ours) }))
	if _, err := fault.Unpack(r.message); r.err == nil && !errors.Is(err, fault.Again) {
		return r.message, nil
	}
	m.hangUp()
	if r.err != nil && m.ctx.Err() == nil {
		return nil, fault.New(fault.Port, "the other group's leader went away: %v", r.err)
	}
	m.tries = min(m.tries, math.MaxUint8-1) + 1
	return nil, cmp.Or(context.Cause(m.ctx), fault.Again)
}

type reply struct {
	message []byte
	err     error
}

func inBackground(talk func() ([]byte, error)) <-chan reply {
	replied := make(chan reply, 1)
	go func() {
		message, err := talk()
		replied <- reply{message, err}
	}()
	return replied
}

// await gives up once the other leader has had its time, if the context has ended or another client waits.
func (m *Meeting) await(replied <-chan reply) reply {
	const recheck = 20 * time.Millisecond
	for waited, timer := leastPatience, time.NewTimer(leastPatience); ; waited += recheck {
		select {
		case r := <-replied:
			return r
		case <-timer.C:
			if m.ctx.Err() != nil || m.server && m.port.waiting.Load() > 0 && waited >= leastPatience<<min(m.tries, 16) {
				return reply{err: os.ErrDeadlineExceeded}
			}
			timer.Reset(recheck)
		}
	}
}

func (m *Meeting) connect(ours []byte) (theirs []byte, err error) {
	address, err := parse(m.name)
	if err != nil {
		return nil, err
	}
	conn, err := socket.Dial(m.ctx, &address)
	if err == nil {
		err = socket.Heeding(m.ctx, conn.Close, func() (err error) {
			theirs, err = ask(conn, append(slices.Clip(ours), m.tries))
			return err
		})
	}
	switch {
	case err == nil:
		m.conn = conn
		return theirs, nil
	case m.ctx.Err() != nil:
		return nil, context.Cause(m.ctx)
	case errors.Is(err, socket.ErrHostOnly):
		return nil, fault.New(fault.Port, "cannot connect to the port: %v; open it with the hint ip_address, or set SHMPI_IP_ADDRESS for its job", err)
	default:
		return nil, fault.New(fault.Port, "the port is closed or out of reach: %v", err)
	}
}

// ask reads the answer even if the question cannot be sent, since a server that passes a client over says so and hangs up.
func ask(conn *socket.Conn, question []byte) ([]byte, error) {
	if err := conn.Send(question, nil); err != nil && !socket.IsHangUp(err) {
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

// Begun implements construct.Meeting.
func (m *Meeting) Begun() bool { return m.conn != nil }

// LocalIP implements construct.Meeting.
func (m *Meeting) LocalIP() netip.Addr { return m.conn.LocalIP() }

// Close ends the meeting.
func (m *Meeting) Close() {
	m.interrupt()
	m.hangUp()
}

func (m *Meeting) hangUp() {
	if m.conn != nil {
		m.conn.Close()
		m.conn = nil
	}
}
