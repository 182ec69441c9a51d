package link

import (
	"bytes"
	"io"
	"net/netip"
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/testing/check"
)

type end struct {
	*Stream
	notifications chan struct{}
}

func newEnd(t *testing.T, conn *socket.Conn) end {
	notifications := make(chan struct{}, 1)
	s := NewStream(check.Must(conn.Pipe()), func() {
		select {
		case notifications <- struct{}{}:
		default:
		}
	})
	t.Cleanup(s.Close)
	return end{s, notifications}
}

// overTCP returns the two ends of a stream on the loopback interface.
func overTCP(t *testing.T) (a, b end) {
	accepted := make(chan *socket.Conn)
	l := check.Must(socket.Listen(func(c *socket.Conn) { accepted <- c }))
	defer l.Close()
	check.OK(t, l.Widen(netip.MustParseAddrPort("127.0.0.1:0")))
	far := l.Address()
	far.Host.Machine++
	return newEnd(t, check.Must(socket.Dial(t.Context(), &far))), newEnd(t, <-accepted)
}

// Both put and next sleep between tries, so a notification that is lost hangs the test.
func (e end) put(tag int, payload []byte) {
	for {
		if _, ok, _ := e.Put(&Frame{Tag: int32(tag)}, payload); ok {
			return
		}
		<-e.notifications
	}
}

func (e end) next() (*Frame, []byte, error) {
	for {
		if f, payload, err := e.Next(); f != nil || err != nil {
			return f, payload, err
		}
		<-e.notifications
	}
}

func TestAStreamKeepsOrderAndDeliversAllBeforeTheFarewell(t *testing.T) {
	a, b := overTCP(t)
	payload := func(i int) []byte {
		return bytes.Repeat([]byte{byte(i)}, []int{0, 1, record - headSize, record, LongestPayload}[i%5])
	}
	const frames = 1000
	go func() {
		for i := range frames {
			a.put(i, payload(i))
		}
		a.Leave(false)
	}()
	for i := range frames {
		f, got, err := b.next()
		check.OK(t, err)
		check.Equal(t, []any{int(f.Tag), bytes.Equal(got, payload(i))}, []any{i, true})
		b.Done()
	}
	_, _, err := b.next()
	check.Is(t, err, ErrLeft)
}

func TestASenderCanLeaveWhileTheReceiverComputes(t *testing.T) {
	a, b := overTCP(t)
	fit := streamCredit / charge(LongestPayload)
	for i := range fit {
		a.put(i, make([]byte, LongestPayload))
	}
	_, ok, _ := a.Put(new(Frame), make([]byte, LongestPayload))
	check.Equal(t, ok, false)
	a.Leave(false)
	for i := range fit {
		f, _, err := b.next()
		check.Equal(t, []any{int(f.Tag), err}, []any{i, nil})
		b.Done()
	}
}

func TestAHangUpIsNoFarewell(t *testing.T) {
	a, b := overTCP(t)
	a.Close()
	_, _, err := b.next()
	check.Is(t, err, io.ErrUnexpectedEOF)
}

// A script is a pipe that gives its bytes a few at a time.
type script struct {
	Pipe
	data []byte
}

func (s *script) Read(p []byte) (int, error) {
	if len(s.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), 7)], s.data)
	s.data = s.data[n:]
	return n, nil
}

func held(data []byte) (total int, err error) {
	s := &Stream{pipe: &script{data: data}}
	for s.read() {
	}
	for p := s.first; p != nil; p = p.next {
		total += charge(len(p.payload))
	}
	return total, s.err
}

func TestFramesPastTheLimitsEndTheStream(t *testing.T) {
	for _, heads := range [][]head{{{length: LongestPayload + 1}}, {{length: finalized - 1}}, {{credit: streamCredit + 1}}, make([]head, streamCredit/charge(0)+1)} {
		check.Is(t, check.Err(held(elem.Bytes(heads))), errPacket)
	}
}

func FuzzStream(f *testing.F) {
	f.Add(append(elem.Bytes([]head{{length: onlyCredit, credit: 5}, {length: 2}}), "hi"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if total, err := held(data); total > streamCredit || err == nil {
			t.Errorf("it holds %d bytes, with error %v", total, err)
		}
	})
}
