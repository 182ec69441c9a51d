package launch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// promptDelay is how long an unfinished line is held back in the hope of its end.
	promptDelay = 20 * time.Millisecond
	// linePatience is how long other ranks wait for the end of a line that has begun to show.
	linePatience = time.Second

	// A stream's buffer grows with use, because most ranks print little.
	minBuffer, maxBuffer = 1 << 10, 64 << 10
	// maxPipe is the most that an unprivileged process can make a pipe hold, by default.
	maxPipe = 1 << 20
)

// A stream carries one pipe of one rank to a sink. It reads only what it can write,
// so a slow sink holds the rank back.
type stream struct {
	pipe    *os.File
	fd      int // the pipe's, nonblocking
	sink    *sink
	prefix  func() string // nil if there is none
	file    *os.File      // if set, gets the same bytes with no prefix
	tail    *tail         // if set, gets them too
	stopped atomic.Bool
	drained int // bytes read since stop
}

// newStream also returns the rank's end of the pipe.
func newStream(to *sink) (s *stream, writeEnd int, err error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, -1, os.NewSyscallError("pipe", err)
	}
	if err := unix.SetNonblock(pipe[0], true); err != nil {
		closeAll(pipe[:]...)
		return nil, -1, os.NewSyscallError("fcntl", err)
	}
	return &stream{pipe: os.NewFile(uintptr(pipe[0]), "rank output"), fd: pipe[0], sink: to}, pipe[1], nil
}

// forward copies the pipe to the sink until EOF or stop, and closes it.
func (s *stream) forward() {
	defer s.close()
	buffer := make([]byte, 0, minBuffer)
	for {
		var deadline time.Time
		if len(buffer) > 0 {
			deadline = time.Now().Add(promptDelay)
		}
		n, err := s.read(buffer[len(buffer):cap(buffer)], deadline)
		buffer = buffer[:len(buffer)+n]
		if len(buffer) == cap(buffer) && cap(buffer) < maxBuffer {
			buffer = append(make([]byte, 0, 4*cap(buffer)), buffer...)
		}

		if end := bytes.LastIndexByte(buffer, '\n') + 1; end > 0 {
			s.sink.Lock()
			s.sink.write(s, buffer[:end])
			s.sink.Unlock()
			buffer = append(buffer[:0], buffer[end:]...)
		} else if len(buffer) == cap(buffer) || len(buffer) > 0 && err != nil {
			buffer = s.forwardOpenLine(buffer)
		} else if errors.Is(err, io.EOF) {
			return
		}
	}
}

// relay is forward for an agent, whose launcher makes the lines.
func (s *stream) relay(to io.WriteCloser) {
	defer s.close()
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, minBuffer); ; {
		n, err := s.read(buffer, time.Time{})
		if _, writeErr := to.Write(buffer[:n]); writeErr != nil || errors.Is(err, io.EOF) {
			return
		}
		if n == len(buffer) && n < maxBuffer {
			buffer = make([]byte, 4*n)
		}
	}
}

func (s *stream) close() {
	_ = s.pipe.Close()
	if s.file != nil {
		err := s.file.Close()
		s.sink.Lock()
		defer s.sink.Unlock()
		s.sink.check(err)
	}
}

// forwardOpenLine writes the start of a line that is a prompt or longer than the buffer, and keeps
// other streams out until the line ends or stalls. It returns the buffer with what came after.
func (s *stream) forwardOpenLine(buffer []byte) []byte {
	// Time spent queueing counts, so that many prompts wait out their patience together.
	deadline := time.Now().Add(linePatience)
	s.sink.Lock()
	defer s.sink.Unlock()
	if s.sink.midLine == s && len(buffer) < cap(buffer) {
		deadline = time.Now() // a line that has stalled before, such as a progress bar
	}
	for written := 0; ; {
		s.sink.write(s, buffer)
		if written += len(buffer); written >= maxBuffer {
			written, deadline = 0, time.Now().Add(linePatience) // long, but moving
		}
		n, err := s.read(buffer[:cap(buffer)], deadline)
		if err != nil {
			return buffer[:0]
		}
		buffer = buffer[:n]
		if end := bytes.LastIndexByte(buffer, '\n') + 1; end > 0 {
			s.sink.write(s, buffer[:end])
			return append(buffer[:0], buffer[end:]...)
		}
	}
}

// read returns some bytes, os.ErrDeadlineExceeded or io.EOF. A zero deadline means none.
func (s *stream) read(p []byte, deadline time.Time) (int, error) {
	// We set the deadline, then check the flag; stop sets the flag, then the deadline.
	_ = s.pipe.SetReadDeadline(deadline)
	if !s.stopped.Load() {
		if n, err := s.pipe.Read(p); err == nil {
			return n, nil
		} else if !errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, io.EOF
		}
	}
	// A passed deadline refuses even bytes that are there, so look without waiting.
	stopped := s.stopped.Load()
	if s.drained >= maxPipe {
		return 0, io.EOF
	}
	n, err := unix.Read(s.fd, p)
	switch {
	case n > 0:
		if stopped {
			s.drained += n
		}
		return n, nil
	case errors.Is(err, unix.EAGAIN) && !stopped:
		return 0, os.ErrDeadlineExceeded
	}
	return 0, io.EOF
}

// stop makes forward end with what the pipe holds now, even if a daemon keeps it open.
func (s *stream) stop() {
	s.stopped.Store(true)
	_ = s.pipe.SetReadDeadline(time.Now()) // fails if forward has ended
}
