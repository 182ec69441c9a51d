package mux

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func pair(t *testing.T) (a, b *Conn, cut func() error) {
	near, far := net.Pipe()
	t.Cleanup(func() { _ = near.Close() })
	return New(near, near, 0), New(far, far, 0), near.Close
}

func TestUnreadStreamHoldsBackOnlyItsWriter(t *testing.T) {
	a, b, _ := pair(t)
	sent := make([]byte, 10*fullCredit+1)
	check.Must(rand.NewChaCha8([32]byte{}).Read(sent))
	written := make(chan uint32, 2)
	for id := range uint32(2) {
		go func() {
			s := a.Stream(id)
			check.Must(s.Write(sent))
			written <- id
			_ = s.Close()
		}()
	}
	for _, id := range []uint32{1, 0} {
		s := b.Stream(id)
		check.Equal(t, bytes.Equal(check.Must(io.ReadAll(s)), sent), true)
		check.Equal(t, <-written, id)
		check.Equal(t, len(written), 0)
		check.OK(t, s.Close())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	check.Equal(t, len(b.streams), 0)
}

func TestCloseFreesTheWriter(t *testing.T) {
	a, b, _ := pair(t)
	check.OK(t, b.Stream(7).Close())
	check.Is(t, check.Err(a.Stream(7).Write(make([]byte, 2*fullCredit))), io.ErrClosedPipe)
}

func TestHangUpIsNoEOF(t *testing.T) {
	a, b, cut := pair(t)
	check.Must(a.Stream(1).Write([]byte("last words")))
	s := b.Stream(1)
	check.Must(s.Read(make([]byte, 5)))
	check.OK(t, cut())
	rest, err := io.ReadAll(s)
	check.Equal(t, string(rest), "words")
	check.Is(t, err, ErrHungUp)
}

func TestSilence(t *testing.T) {
	idle, _, _ := pair(t)
	idle.Tolerate(4 * Pulse)
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	_, err := New(r, io.Discard, 5*Pulse).Stream(0).Read(make([]byte, 1))
	check.Equal(t, err.Error(), "no answer for 2.5s")
	check.OK(t, idle.Err())
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x00\x00\x02\x00\x00\x00hi\x03\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Add([]byte("\x02\x00\x00\x00\x00\x01\x00\x00\x00"))
	f.Add([]byte("\x01\x00\x00\x00\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, input []byte) {
		c := New(bytes.NewReader(input), io.Discard, 0)
		<-c.Ended()
		if s := c.Stream(0); s.credit > fullCredit || s.inbox.Len() > min(fullCredit, len(input)) {
			t.Errorf("credit %d, and %d bytes held", s.credit, s.inbox.Len())
		}
	})
}
