package mux

import (
	"bytes"
	"io"
	"sync"
)

// A Stream carries bytes both ways. The lock of its Conn guards it.
type Stream struct {
	conn    *Conn
	id      uint32
	changed sync.Cond

	inbox  bytes.Buffer
	owed   int // bytes that were read, and not yet credited
	credit int // for writing

	closedHere, closedThere bool
}

// Stream returns the stream with this number. Each end asks for it once, in any order.
func (c *Conn) Stream(id uint32) *Stream {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stream(id)
}

func (c *Conn) stream(id uint32) *Stream {
	if c.streams[id] == nil {
		c.streams[id] = &Stream{conn: c, id: id, changed: sync.Cond{L: &c.mu}, credit: fullCredit}
	}
	return c.streams[id]
}

// Read gives io.EOF only if the other end has closed the stream, and not for a connection that ended first.
func (s *Stream) Read(p []byte) (int, error) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	for ; ; s.changed.Wait() {
		switch {
		case s.closedHere:
			return 0, io.ErrClosedPipe
		case s.inbox.Len() > 0:
			n, _ := s.inbox.Read(p)
			if s.owed += n; s.owed >= fullCredit/4 {
				s.conn.send(credit, s.id, s.owed, nil)
				s.owed = 0
			}
			return n, nil
		case s.closedThere:
			return 0, io.EOF
		case s.conn.err != nil:
			return 0, s.conn.err
		}
	}
}

// Write blocks while the stream has no credit.
func (s *Stream) Write(p []byte) (written int, err error) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	for written < len(p) {
		switch n := min(len(p)-written, s.credit); {
		case s.closedHere || s.closedThere:
			return written, io.ErrClosedPipe
		case s.conn.err != nil:
			return written, s.conn.err
		case n == 0:
			s.changed.Wait()
		default:
			s.conn.send(data, s.id, n, p[written:written+n])
			s.credit, written = s.credit-n, written+n
		}
	}
	return written, nil
}

// Close ends both directions. The other end can still read what was written.
func (s *Stream) Close() error {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	if !s.closedHere {
		s.closedHere = true
		s.conn.send(closed, s.id, 0, nil)
		s.forgetIfOver()
		s.changed.Broadcast()
	}
	return nil
}

func (s *Stream) forgetIfOver() {
	if s.closedHere && s.closedThere {
		delete(s.conn.streams, s.id)
	}
}
