package comm

import (
	"cmp"
	"context"
	"net/netip"
	"os"
	"strconv"
	"time"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/dynamic/port"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
)

// OpenPort returns the name of a new port, at which this process can [Comm.Accept] other jobs.
// The name is one word that carries a random secret: whoever has it can connect.
//
// The port serves this host only, unless the hint ip_address or the variable SHMPI_IP_ADDRESS gives an address of
// this host, or the job already spans hosts. The hint ip_port then picks the TCP port.
func OpenPort(hints *info.Info) (name string, err error) {
	at, err := portAddress(hints)
	if err = cmp.Or(process.Engine.Running(), err); err == nil {
		name, err = port.Open(at)
	}
	return name, localError("OpenPort", err)
}

func portAddress(hints *info.Info) (netip.AddrPort, error) {
	host, _ := hints.Get("ip_address")
	number, _ := hints.Get("ip_port")
	if ip := process.Engine.IP(); ip.IsValid() {
		host = cmp.Or(host, ip.String())
	}
	if host = cmp.Or(host, os.Getenv(launch.IPVariable)); host == "" {
		return netip.AddrPort{}, nil
	}
	ip, err := process.Resolve(host)
	if err != nil {
		return netip.AddrPort{}, fault.New(fault.Port, "cannot serve other hosts at %q: %v", host, err)
	}
	tcpPort, err := strconv.ParseUint(cmp.Or(number, "0"), 10, 16)
	if err != nil {
		return netip.AddrPort{}, fault.New(fault.Port, "the hint ip_port is %q, not a number up to 65535", number)
	}
	return netip.AddrPortFrom(ip, uint16(tcpPort)), nil
}

// ClosePort refuses the clients that still wait. Connections that were made stay.
func ClosePort(name string) error { return localError("ClosePort", port.Close(name)) }

// Accept waits for a group to [Comm.Connect] to a port that the root has opened, and returns an intercommunicator with it.
// It is collective. Only the root's ctx, port and hints count, and all ranks get the same outcome.
// The hint timeout gives the seconds after which it fails with [ErrPort].
//
// Either ends any wait for the other job, though a meeting that has begun gets half a second more. The ranks of c
// wait for each other as in any collective. A client that is stopped goes to the back of the queue.
func (c *Comm) Accept(ctx context.Context, port string, hints *info.Info, root int) (*Comm, error) {
	return c.meetAtPort(ctx, "Accept", accept, port, hints, root)
}

// Connect is the other side of [Comm.Accept]. Clients that come early wait their turn.
// A port that is closed, or out of reach, is [ErrPort].
func (c *Comm) Connect(ctx context.Context, port string, hints *info.Info, root int) (*Comm, error) {
	return c.meetAtPort(ctx, "Connect", connect, port, hints, root)
}

var accept, connect = port.Accept, port.Connect

func (c *Comm) meetAtPort(ctx context.Context, op string, side func(context.Context, string) *port.Meeting, name string, hints *info.Info, root int) (*Comm, error) {
	defer observe.Begin().End(op)
	if failure := c.inner().UsableIntra(op); failure != nil {
		return nil, opError(failure)
	}
	if err := c.checkRoot(ctx, root); err != nil || root != c.Rank() {
		return made(construct.Join(c.inner(), op, root, err, nil))
	}
	if text, ok := hints.Get("timeout"); ok {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(seconds >= 0) {
			return made(construct.Join(c.inner(), op, root, fault.New(fault.Arg, "the hint timeout is %q, not a number of seconds", text), nil))
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(min(seconds, 1e9)*1e9), fault.New(fault.Port, "nobody came within %s s", text))
		defer cancel()
	}
	meeting := side(ctx, name)
	defer meeting.Close()
	return made(construct.Join(c.inner(), op, root, nil, meeting))
}

func (c *Comm) checkRoot(ctx context.Context, root int) error {
	isRoot, _, err := c.inner().Roles(root)
	if isRoot && ctx == nil {
		return fault.ErrNilContext
	}
	return err
}

// Disconnect frees c once all that was sent on it has been delivered. It is
// collective, over both groups of an intercommunicator, but does not wait for a dead rank.
func (c *Comm) Disconnect() error {
	defer observe.Begin().End("Disconnect")
	return opError(construct.Disconnect(c.inner()))
}
