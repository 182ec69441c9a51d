package engine

import (
	"net/netip"

	"github.com/shmpi/shmpi/internal/link"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// Links makes the links to an engine's peers. A process has a network.Network, and a simulation its own.
// The engine calls it under its lock, so no method may block or call the engine before it returns.
type Links interface {
	// Local returns the link to a rank of this segment.
	Local(pool *link.Pool, rank int) link.Link
	// Listen has Engine.Accept called for each process of another segment that dials:
	// from other machines too, if ip is valid. It may be called again, with an ip.
	Listen(ip netip.Addr) (socket.Address, error)
	// Dial starts to connect to p, and to send it the greeting. Each outcome goes to Peer.Dialed.
	Dial(p *Peer, to Endpoint, greeting Hello)
	// Close stops listening.
	Close()
}

// A Hello is what the two ends of a new connection tell each other. It has no pointers, so it travels as it is.
type Hello struct {
	From Endpoint
	Ring segment.Ref // from the sender to the reader, if they are on one host
	ID   int64       // with which the reader notifies the sender's mailbox
}

// A Connection leads to a process of another segment, whose Hello has come.
type Connection interface {
	// Answer replies to a dialer. nil says that the two have a link already, or will get one from this end's own Dial.
	Answer(*Hello) error
	// Close is for a connection that carries no stream.
	Close()

	// Shares reports whether the peer can share memory. If so the next three methods apply, and otherwise Stream does.
	Shares() bool
	// Segment maps the peer's segment.
	Segment() (*segment.Segment, error)
	// SayLastWord tells the peer why this rank has stopped touching its memory.
	SayLastWord(why error)
	// AwaitLastWord returns at once. Later, heard gets the peer's last word, or the error that its death gives.
	AwaitLastWord(heard func(why error))

	// Stream turns the connection into a link. That calls notify, from any goroutine, when there is a new frame or new room.
	Stream(notify func()) (link.Link, error)

	// Leave starts to say farewell, and closes the connection when the peer's host has everything. wait returns then.
	Leave(byFinalize bool) (wait func())
}
