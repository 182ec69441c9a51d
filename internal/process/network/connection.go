package network

import (
	"cmp"
	"os"
	"sync"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// A connection is the engine.Connection over a socket. On one host, each Hello brings its sender's segment.
type connection struct {
	socket *socket.Conn
	own    *segment.Segment
	file   *os.File // of the peer's segment, until Segment takes it
	stream *link.Stream
}

func (c *connection) Answer(h *engine.Hello) error {
	if h == nil {
		return c.socket.Send(nil, nil)
	}
	return c.socket.Send(elem.Bytes([]engine.Hello{*h}), c.own.File())
}

// receiveHello returns nil if that is the peer's answer.
func (c *connection) receiveHello() (_ *engine.Hello, err error) {
	var message []byte
	if message, c.file, err = c.socket.Receive(); err != nil || len(message) == 0 {
		return nil, err
	}
	hellos := elem.Slice[engine.Hello](message)
	if len(hellos) != 1 || c.Shares() != (c.file != nil) {
		return nil, engine.ErrGarbled
	}
	return &hellos[0], nil
}

func (c *connection) Close() {
	c.socket.Close()
	closeIfAny(c.file)
}

func closeIfAny(file *os.File) {
	if file != nil {
		_ = file.Close() // nothing was written to it
	}
}

func (c *connection) Shares() bool { return c.socket.Shares() }

func (c *connection) Segment() (*segment.Segment, error) {
	file := c.file
	c.file = nil
	return segment.Open(file)
}

// A last word is one of these, or else an error from fault.Pack.
const farewell, finalFarewell = "", "\x00"

func (c *connection) SayLastWord(why error) {
	_ = c.socket.Send(fault.Pack(nil, why), nil) // fails if the peer has gone first
}

func (c *connection) AwaitLastWord(heard func(why error)) {
	go func() {
		word, file, err := c.socket.Receive()
		closeIfAny(file)
		heard(cmp.Or(err, readLastWord(word)))
	}()
}

func readLastWord(word []byte) error {
	switch string(word) {
	case farewell:
		return link.ErrLeft
	case finalFarewell:
		return link.ErrFinalized
	default:
		_, err := fault.Unpack(word)
		return cmp.Or(err, engine.ErrGarbled)
	}
}

func (c *connection) Stream(notify func()) (link.Link, error) {
	pipe, err := c.socket.Pipe()
	if err != nil {
		return nil, err
	}
	c.stream = link.NewStream(pipe, notify)
	return c.stream, nil
}

func (c *connection) Leave(byFinalize bool) (wait func()) {
	var leaving sync.WaitGroup
	if c.stream != nil {
		leaving.Go(func() { c.stream.Leave(byFinalize) })
		return leaving.Wait
	}
	word := farewell
	if byFinalize {
		word = finalFarewell
	}
	_ = c.socket.Send([]byte(word), nil) // fails if the peer has gone first
	c.socket.Close()
	return leaving.Wait
}
