package socket

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/sys/signals"
)

// ErrHostOnly reports a listener on another machine that has no TCP address.
var ErrHostOnly = errors.New("it serves only the host that opened it")

// Dial connects to a listener. It waits for any time while that is stopped, as long as its host answers.
func Dial(ctx context.Context, a *Address) (*Conn, error) {
	defer signals.MuteSIGPIPE()()
	for {
		start := time.Now()
		c, err := dial(ctx, a)
		// A listener drops a slow handshake, also if that was slow because either end was stopped.
		if err == nil || ctx.Err() != nil || time.Since(start) < Silence || !IsHangUp(err) {
			return c, err
		}
	}
}

func dial(ctx context.Context, a *Address) (*Conn, error) {
	network, address := "unix", a.unix()
	if a.Host.Machine != ThisHost().Machine {
		if network, address = "tcp", a.TCP().String(); a.Port == 0 {
			return nil, ErrHostOnly
		}
	}
	var token token
	_, _ = rand.Read(token[:]) // never fails
	out, shares, err := dialAndGreet(ctx, network, address, &a.Secret, &token)
	if err != nil {
		return nil, err
	}
	c := &Conn{transport: transport{Conn: out, out: out}, shares: shares}
	if network == "tcp" {
		if c.transport.Conn, _, err = dialAndGreet(ctx, network, address, &a.Secret, &token); err != nil {
			_ = out.Close()
			return nil, err
		}
	}
	if !shares {
		err = Heeding(ctx, c.Close, func() error { return c.secureAsDialer(&a.Secret) })
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// dialAndGreet returns a socket on which the two ends have greeted each other.
func dialAndGreet(ctx context.Context, network, address string, secret *[32]byte, t *token) (conn net.Conn, shares bool, err error) {
	dialer := net.Dialer{Timeout: Silence}
	conn, err = dialer.DialContext(ctx, network, address)
	for errors.Is(err, syscall.EAGAIN) { // a Unix socket's backlog is full
		time.Sleep(time.Millisecond)
		conn, err = dialer.DialContext(ctx, network, address)
	}
	if err != nil {
		return nil, false, cmp.Or(ctx.Err(), err)
	}
	err = Heeding(ctx, func() { _ = conn.Close() }, func() (err error) {
		if shares, err = prepare(conn); err != nil {
			return err
		}
		if shares {
			return greet(conn, secret[:])
		}
		return greet(conn, t[:])
	})
	return conn, shares, err
}

// Heeding hangs up unless talk succeeds before the context ends. That has to make talk return.
func Heeding(ctx context.Context, hangUp func(), talk func() error) error {
	stop := context.AfterFunc(ctx, hangUp)
	if err := talk(); !stop() || err != nil {
		hangUp()
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

// IsHangUp reports whether err means only that the other end has closed, or is there no more.
func IsHangUp(err error) bool {
	return slices.ContainsFunc([]error{errHungUp, io.EOF, io.ErrUnexpectedEOF, syscall.EPIPE, syscall.ECONNRESET, syscall.ECONNREFUSED},
		func(hangUp error) bool { return errors.Is(err, hangUp) })
}
