// Package mux carries many streams over one connection. Each has credit of its own, so one
// whose reader is slow holds back its writer and no other. Heartbeats show a connection that has been cut.
package mux

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// A frame is little-endian. Only data is followed by its count of bytes.
//
//	0      1        5       9
//	| kind | stream | count | bytes ...
const headerSize = 9

const (
	beat byte = iota
	data
	credit // the other end may send count bytes more
	closed // the sender will neither write nor read the stream again
)

const (
	// fullCredit bounds what a stream holds for its reader.
	fullCredit = 128 << 10
	// Pulse is the time between heartbeats.
	Pulse = 500 * time.Millisecond
)

var (
	// ErrHungUp means that either end has closed the connection.
	ErrHungUp    = errors.New("the connection has closed")
	errMalformed = errors.New("malformed frame")
)

// A Conn is one end of a connection. Any goroutine may call its methods, and those of its streams.
type Conn struct {
	silence atomic.Int64 // a time.Duration
	heard   atomic.Bool  // since the last pulse
	ended   chan struct{}

	mu      sync.Mutex
	queued  sync.Cond
	queue   []byte // frames to write; the windows bound it
	streams map[uint32]*Stream
	err     error
}

// New starts to read and write. The caller closes r and w once the Conn has ended.
func New(r io.Reader, w io.Writer, silence time.Duration) *Conn {
	c := &Conn{ended: make(chan struct{}), streams: map[uint32]*Stream{}}
	c.queued.L = &c.mu
	c.Tolerate(silence)
	go func() { c.End(c.read(bufio.NewReader(listening{r, &c.heard}))) }()
	go c.write(w)
	go c.pulse()
	return c
}

// Tolerate sets how long the other end may say nothing before the connection ends. 0 means for ever.
func (c *Conn) Tolerate(silence time.Duration) { c.silence.Store(int64(silence)) }

// End ends the connection for this reason, unless it has ended. What has arrived can still be read.
func (c *Conn) End(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return
	}
	c.err = why
	close(c.ended)
	c.queued.Signal()
	for _, s := range c.streams {
		s.changed.Broadcast()
	}
}

// Err is why the connection has ended, or nil.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Ended is closed when the connection ends.
func (c *Conn) Ended() <-chan struct{} { return c.ended }

// send needs the lock.
func (c *Conn) send(kind byte, id uint32, count int, payload []byte) {
	if c.err == nil {
		c.queue = binary.LittleEndian.AppendUint32(append(c.queue, kind), id)
		c.queue = append(binary.LittleEndian.AppendUint32(c.queue, uint32(count)), payload...)
		c.queued.Signal()
	}
}

// write leaves it to read to end a broken connection, so that the other end's last frames count.
func (c *Conn) write(w io.Writer) {
	var frames []byte
	for {
		c.mu.Lock()
		for len(c.queue) == 0 && c.err == nil {
			c.queued.Wait()
		}
		frames, c.queue = c.queue, frames[:0]
		c.mu.Unlock()
		if len(frames) == 0 {
			return
		}
		if _, err := w.Write(frames); err != nil {
			return
		}
	}
}

// pulse counts ticks, which leaves out any time for which this process was stopped.
func (c *Conn) pulse() {
	ticks := time.Tick(Pulse)
	for quiet := time.Duration(0); ; {
		select {
		case <-c.ended:
			return
		case <-ticks:
		}
		limit := time.Duration(c.silence.Load())
		if quiet += Pulse; c.heard.Swap(false) || limit == 0 {
			quiet = 0
		} else if quiet >= limit {
			c.End(fmt.Errorf("no answer for %v", limit))
		}
		c.mu.Lock()
		if len(c.queue) == 0 {
			c.send(beat, 0, 0, nil)
		}
		c.mu.Unlock()
	}
}

// listening notes every byte, since a whole frame may take long on a slow network.
type listening struct {
	io.Reader
	heard *atomic.Bool
}

func (l listening) Read(p []byte) (int, error) {
	defer l.heard.Store(true)
	return l.Reader.Read(p)
}

func (c *Conn) read(r io.Reader) error {
	header, buffer := make([]byte, headerSize), make([]byte, fullCredit)
	for {
		if _, err := io.ReadFull(r, header); err != nil {
			return ErrHungUp
		}
		kind, id, count := header[0], binary.LittleEndian.Uint32(header[1:]), int(binary.LittleEndian.Uint32(header[5:]))
		if kind > closed || count > fullCredit {
			return errMalformed
		}
		var payload []byte
		if kind == data {
			payload = buffer[:count]
		}
		if _, err := io.ReadFull(r, payload); err != nil {
			return ErrHungUp
		}
		if err := c.take(kind, id, count, payload); err != nil {
			return err
		}
	}
}

func (c *Conn) take(kind byte, id uint32, count int, payload []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kind == beat || c.err != nil {
		return c.err
	}
	s := c.stream(id)
	switch {
	case kind == closed:
		s.closedThere = true
		s.forgetIfOver()
	case kind == credit && s.credit+count <= fullCredit:
		s.credit += count
	case kind == data && s.inbox.Len()+s.owed+count <= fullCredit:
		s.inbox.Write(payload)
	default:
		return errMalformed
	}
	s.changed.Broadcast()
	return nil
}
