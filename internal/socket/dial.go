package socket

import (
	"cmp"
	"context"
	"errors"
	"net"
	"syscall"
	"time"
)

// ErrHostOnly reports a listener on another machine that has no TCP address.
var ErrHostOnly = errors.New("it serves only the host that opened it")

// Dial connects to a listener.
func Dial(ctx context.Context, a *Address) (*Conn, error) {
	network, address := "unix", a.unix()
	if a.Host.Machine != ThisHost().Machine {
		if network, address = "tcp", a.TCP().String(); a.Port == 0 {
			return nil, ErrHostOnly
		}
	}
	dialer := net.Dialer{Timeout: Silence}
	conn, err := dialer.DialContext(ctx, network, address)
	for errors.Is(err, syscall.EAGAIN) { // a Unix socket's backlog is full
		time.Sleep(time.Millisecond)
		conn, err = dialer.DialContext(ctx, network, address)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	c, err := handshake(conn, &a.Secret, true)
	if !stop() || err != nil {
		_ = conn.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return c, nil
}
