package socket

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// echo returns the addresses of a listener that sends one message back: for this machine, and as another would see it.
func echo(t *testing.T) (near, far Address) {
	l := check.Must(Listen(func(c *Conn) {
		defer c.Close()
		if message, file, err := c.Receive(); err == nil {
			_ = c.Send(message, file)
		}
	}))
	t.Cleanup(l.Close)
	check.OK(t, l.Widen(netip.MustParseAddrPort("127.0.0.1:0")))
	near, far = l.Address(), l.Address()
	far.Host.Machine++
	return near, far
}

func echoes(t *testing.T, a Address) {
	t.Helper()
	c := check.Must(Dial(t.Context(), &a))
	defer c.Close()
	sent := bytes.Repeat([]byte("message"), 100_000)
	check.OK(t, c.Send(sent, os.Stderr))
	got, file, err := c.Receive()
	near := a.Host == ThisHost()
	check.Equal(t, []any{bytes.Equal(got, sent), file != nil, c.Shares(), c.LocalIP().IsValid(), err}, []any{true, near, near, !near, nil})
}

func TestOnlyTheSecretGetsIn(t *testing.T) {
	near, far := echo(t)
	for _, a := range []Address{near, far} {
		wrong := a
		wrong.Secret[31]++
		if _, err := Dial(t.Context(), &wrong); err == nil || !strings.Contains(err.Error(), "secret") {
			t.Fatalf("a wrong secret gave %v", err)
		}
		echoes(t, a)
	}
	far.Port = 0
	check.Is(t, check.Err(Dial(t.Context(), &far)), ErrHostOnly)
}

func TestTheListenerChecksTheDialersKeyToo(t *testing.T) {
	_, far := echo(t)
	conn := check.Must(net.Dial("tcp", far.TCP().String()))
	check.OK(t, greet(conn, new(token)[:]))
	check.Must(conn.Write([]byte{0}))
	config := check.Must(tlsConfig(new([32]byte)))
	config.VerifyConnection = nil
	c := &Conn{transport: transport{Conn: conn, out: conn}, tls: tls.Client(conn, config)}
	defer c.Close()
	_ = c.Send([]byte("hello"), nil) // a client's handshake ends before the server has checked it
	if message, _, err := c.Receive(); err == nil {
		t.Fatalf("a stranger got %q back", message)
	}
}

func TestGarbageAndSilenceCostOnlyTheirOwnConnection(t *testing.T) {
	_, far := echo(t)
	for words, answer := range map[string]string{
		"GET / HTTP/1.1\r\n\r\n": "",
		magic + "\x09\x00":       string(greeting(version)),
	} {
		conn := check.Must(net.Dial("tcp", far.TCP().String()))
		check.Must(io.WriteString(conn, words))
		got, _ := io.ReadAll(conn) // until it is hung up on, perhaps with a reset
		check.Equal(t, string(got), answer)
		check.OK(t, conn.Close())
	}
	silent := make([]net.Conn, mostHandshakes+1)
	for i := range silent {
		silent[i] = check.Must(net.Dial("tcp", far.TCP().String()))
		defer func() { _ = silent[i].Close() }()
	}
	check.Is(t, check.Err(silent[0].Read([]byte{0})), io.EOF)
	echoes(t, far)
}

func TestAnotherVersionIsNamed(t *testing.T) {
	check.Is(t, readGreeting(strings.NewReader(magic+"\x09\x00")), ErrVersion, "here, 9 there")
}

func TestDialHeedsItsContextWhileTheOtherEndIsSilent(t *testing.T) {
	mute := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = mute.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		conn, _ := mute.Accept()
		cancel()
		_, _ = io.ReadAll(conn)
	}()
	at := mute.Addr().(*net.TCPAddr).AddrPort()
	check.Is(t, check.Err(Dial(ctx, &Address{IP: at.Addr().As16(), Port: uint64(at.Port())})), context.Canceled)
}

func FuzzGreetingAndMessage(f *testing.F) {
	f.Add(append(greeting(version), "\x02\x00\x00\x00hi"...))
	f.Add(append(greeting(version), "\xff\xff\xff\xff"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if r := bytes.NewReader(data); readGreeting(r) == nil {
			if message, err := readMessage(r, make([]byte, 4), 0); len(message) > LongestMessage || err == nil && !bytes.HasPrefix(data[12:], message) {
				t.Errorf("a message of %d bytes", len(message))
			}
		}
	})
}
