package join

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// A channel is a stream between a rank and its launcher, for a dealing that packets
// are too small for. The rank asks for it on a new connection, and names the topic.

// The topics.
const (
	SpawnTopic    = "spawn"
	ControlTopic  = "control"
	EndpointTopic = "card"
	FateTopic     = "fate"
)

// Open returns a new channel to the launcher.
func (t *Ticket) Open(topic string) (*os.File, error) {
	socket, err := newSocket(0)
	if err != nil {
		return nil, err
	}
	defer closeAll(socket)
	reply, descriptors, err := call(socket, t.address, packet{kind: open, value: int32(t.Rank), text: topic})
	if err == nil && (reply.kind != welcome || len(descriptors) != 1) {
		err = errors.New("the channel did not arrive: too many open files?")
	}
	if err != nil {
		closeAll(descriptors...)
		return nil, fmt.Errorf("cannot reach the launcher: %w", err)
	}
	return os.NewFile(uintptr(descriptors[0]), topic), nil
}

func (s *Server) open(socket *os.File, p packet) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		reply(socket, packet{kind: refusal, text: os.NewSyscallError("socketpair", err).Error()})
		return
	}
	reply(socket, packet{kind: welcome}, ends[1])
	closeAll(ends[1])
	s.handler.Opened(int(p.value), p.text, os.NewFile(uintptr(ends[0]), p.text))
}
