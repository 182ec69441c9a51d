package join

import (
	"context"
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// ErrGone means that the rank has not joined, or that its process has ended.
var ErrGone = errors.New("the rank is not connected")

// A line is the launcher's end of the socket of a rank that has joined.
type line struct {
	socket *os.File
	ended  chan struct{}

	mu      sync.Mutex
	asked   int32
	waiting map[int32]chan []byte // by question
}

// Ask puts a question to a rank, and waits for what the function that it gave to Ticket.Serve returns.
func (s *Server) Ask(ctx context.Context, rank int, text string) ([]byte, error) {
	s.mu.Lock()
	l := s.lines[rank]
	s.mu.Unlock()
	if l == nil {
		return nil, ErrGone
	}
	answered := make(chan []byte, 1)
	l.mu.Lock()
	l.asked++
	id := l.asked
	l.waiting[id] = answered
	l.mu.Unlock()
	defer l.deliver(id, nil) // forgets the question

	l.tell(packet{kind: question, value: id, text: text})
	select {
	case data := <-answered:
		return data, nil
	case <-l.ended:
		return nil, ErrGone
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Release ends the wait of the ranks that are in Ticket.Leave.
func (s *Server) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.lines {
		l.tell(packet{kind: release})
	}
}

// tell fails only if the rank has ended, or has long stopped reading.
func (l *line) tell(p packet) {
	if raw, err := l.socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = send(int(fd), p) })
	}
}

// deliver drops an answer that nobody waits for any more.
func (l *line) deliver(id int32, data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if answered := l.waiting[id]; answered != nil {
		answered <- data
		delete(l.waiting, id)
	}
}

// Serve answers the launcher's questions, one at a time, until Leave. In between it is parked in the runtime's poller.
func (t *Ticket) Serve(respond func(question string) []byte) {
	defer close(t.served)
	for {
		var p packet
		var err error
		if t.socket.Read(func(fd uintptr) (done bool) {
			// Receiving takes a large buffer, which most ranks never need.
			if _, _, err = unix.Recvfrom(int(fd), nil, unix.MSG_PEEK); errors.Is(err, unix.EAGAIN) {
				return false
			}
			p, _, err = receive(int(fd))
			return true
		}) != nil || err != nil || p.kind == release {
			return
		}
		if p.kind == question {
			t.tellLong(answer, p.value, respond(p.text))
		}
	}
}

// Record hands the launcher a record of this rank's calls. It blocks while the launcher is behind.
func (t *Ticket) Record(data []byte) { t.tellLong(record, 0, data) }

func (t *Ticket) tellLong(k kind, value int32, data []byte) {
	t.telling.Lock()
	defer t.telling.Unlock()
	for _, p := range split(k, value, data) {
		t.tell(p)
	}
}
