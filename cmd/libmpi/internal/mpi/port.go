package mpi

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/dynamic/overfd"
)

func OpenPort(hints *info.Info, to text) { to.set(got(comm.OpenPort(hints))) }
func ClosePort(port string)              { must(comm.ClosePort(port)) }

func PublishName(service string, hints *info.Info, port string) {
	must(comm.PublishName(service, port, hints))
}

func UnpublishName(service string, hints *info.Info, port string) {
	must(comm.UnpublishName(service, port, hints))
}

func LookupName(service string, hints *info.Info, to text) {
	port := got(comm.LookupName(service, hints))
	if len(port) >= MPI_MAX_PORT_NAME {
		raise(MPI_ERR_PORT, "the port that was published has %d bytes, and the limit is %d", len(port), MPI_MAX_PORT_NAME-1)
	}
	to.set(port)
}

func CommAccept(port text, hints handle, root int, c *communicator) handle {
	return c.meet(c.Accept, port, hints, root)
}

func CommConnect(port text, hints handle, root int, c *communicator) handle {
	return c.meet(c.Connect, port, hints, root)
}

func (c *communicator) meet(side func(context.Context, string, *info.Info, int) (*comm.Comm, error), port text, hints handle, root int) handle {
	name, given := "", (*info.Info)(nil)
	refusal := c.atRoot(root, func() { name, given = port.String(), hintsOf(hints) })
	inner, err := side(context.Background(), name, given, root)
	refusal.raise()
	return c.connected(got(inner, err)).handle
}

// CommJoin has both ends open a port, and swap the names. The one whose name sorts first accepts.
func CommJoin(fd int) handle {
	hints := info.New()
	if ip := got(overfd.LocalIP(fd)); ip.IsValid() {
		must(hints.Set("ip_address", ip.String()))
	}
	ours, err := comm.OpenPort(hints)
	if err == nil {
		defer comm.ClosePort(ours) //nolint:errcheck // it is open
	}
	var (
		theirs  string
		failure error
	)
	self.engine().ProgressWhile("Comm_join", func() { theirs, failure = overfd.Swap(fd, ours) }, func() {})
	must(cmp.Or(err, failure))
	side := self.Connect
	if ours < theirs {
		side = self.Accept
	}
	return self.connected(got(side(context.Background(), min(ours, theirs), nil, 0))).handle
}

// atRoot reads the arguments that count only there. It returns what that raised, because the
// root must still make the call: with nothing to go on, it then fails on every rank.
func (c *communicator) atRoot(root int, read func()) *problem {
	if c.Rank() != root {
		return nil
	}
	return attempt(read)
}

// connections are the intercommunicators from MPI_Comm_spawn, accept and connect that have not been disconnected.
// They stay when they are freed, because MPI_Finalize is collective over them.
var connections struct {
	sync.Mutex
	all []*comm.Comm
}

func (c *communicator) connected(inner *comm.Comm) *communicator {
	connections.Lock()
	defer connections.Unlock()
	connections.all = append(connections.all, inner)
	return c.child(inner)
}

// free is called for the handle, and for each persistent request. The last call frees the communicator.
func (c *communicator) free() error {
	if c.holders.Add(-1) >= 0 {
		return nil
	}
	connections.Lock()
	defer connections.Unlock()
	if slices.Contains(connections.all, c.Comm) {
		return nil
	}
	return c.Free()
}

func CommDisconnect(variable array) {
	dismiss(variable, func(c *communicator) error {
		connections.Lock()
		connections.all = slices.DeleteFunc(connections.all, func(other *comm.Comm) bool { return other == c.Comm })
		connections.Unlock()
		return c.Disconnect()
	})
}

// awaitConnected waits until every connected job is finalizing too, or has gone.
func awaitConnected() {
	if len(connections.all) > 0 { // or every profile would list a call that the program has not made
		_ = comm.WaitAll(convert(connections.all, collectives.Ibarrier)...)
	}
}
