package spawn

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/netip"
	"slices"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/socket"
)

// An invitation tells the parents how to reach the launcher of the job that their root is about to order. A rank of the
// root's own job under shmrun has the same launcher. For any other, the root listens, and relays for as long as it lives.
type invitation struct {
	id    uint64 // of the order; 0 from a rank that is not the root
	job   uint64 // whose ranks need no relay, or 0
	relay socket.Address
}

// An Attachment is a parent's hold on a job that is being spawned.
type Attachment struct {
	ID uint64 // for the Order
	// Without a Controller the job still runs, so Err fails only what needs one.
	Controller *launch.Controller
	Err        error

	relay *socket.Listener // nil but on a root that needs one
}

// Attach is collective, and comes before the root's order. ip is this host's address, if it has one.
func Attach(c *engine.Comm, op string, isRoot bool, ip netip.Addr) (*Attachment, *fault.Failure) {
	a := new(Attachment)
	var mine invitation
	if isRoot {
		mine = a.invite(c, ip)
	}
	all, failure := construct.Allgather(c, op, mine)
	if failure != nil {
		a.Close(false)
		return nil, failure
	}
	// If the ranks disagree on the root, the next exchange says so. C and Fortran have no calls on a job.
	if i := slices.IndexFunc(all, func(from invitation) bool { return from.id != 0 }); i >= 0 && !process.Native {
		var channel io.ReadWriteCloser
		if channel, a.Err = all[i].open(c, i == c.Rank()); a.Err == nil {
			a.Controller, a.Err = launch.Attach(channel, all[i].id)
		}
	}
	return a, nil
}

func (a *Attachment) invite(c *engine.Comm, ip netip.Addr) invitation {
	a.ID = rand.Uint64() | 1
	inv := invitation{id: a.ID}
	if process.UnderShmrun() {
		inv.job = c.Engine().Endpoint().Job
	}
	if c.Size() == 1 || inv.job != 0 && !c.SpansJobs() {
		return inv
	}
	// Those who need the relay find out if it fails.
	if a.relay, _ = socket.Listen(relay); a.relay != nil {
		if slices.ContainsFunc(c.Membership().Peers, func(p *engine.Peer) bool { return !p.OnThisHost() }) {
			_ = a.relay.Widen(netip.AddrPortFrom(ip, 0))
		}
		inv.relay = a.relay.Address()
	}
	return inv
}

func (inv *invitation) open(c *engine.Comm, isRoot bool) (io.ReadWriteCloser, error) {
	if isRoot || inv.job == c.Engine().Endpoint().Job {
		return process.OpenControlChannel()
	}
	if inv.relay.Name == 0 {
		return nil, errors.New("the root could not listen for its fellow parents")
	}
	conn, err := socket.Dial(context.Background(), &inv.relay)
	if err != nil {
		return nil, err
	}
	return conn.Bytes(), nil
}

func relay(conn *socket.Conn) {
	launcher, err := process.OpenControlChannel()
	if err != nil {
		conn.Close()
		return
	}
	go launch.Pour(launcher, conn.Bytes())
	launch.Pour(conn.Bytes(), launcher)
}

// Close follows the spawn, in which all parents have attached by then. It keeps the Controller of a job that was made.
func (a *Attachment) Close(made bool) {
	if a.relay != nil {
		a.relay.Close()
	}
	if a.Controller != nil && !made {
		a.Controller.Close()
	}
}
