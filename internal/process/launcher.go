package process

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"

	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/process/pmi"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sys/cma"
)

// A launcher is whatever started this process.
type launcher interface {
	// Fail says why the rank is about to exit.
	Fail(code int, message string)
	// Leave says that it will communicate no more.
	Leave()
}

// nobody is the launcher of a process that started alone.
type nobody struct{}

func (nobody) Fail(_ int, message string) { fmt.Fprintf(os.Stderr, "%s: %s\n", os.Args[0], message) }
func (nobody) Leave()                     {}

// shmrun is our own launcher, which may want a last record of the rank's calls.
type shmrun struct {
	*join.Ticket
	finishRecord func()
}

func (l shmrun) Fail(code int, message string) {
	l.finishRecord()
	l.Ticket.Fail(code, message)
}

func (l shmrun) Leave() {
	l.finishRecord()
	l.Ticket.Leave()
}

// joinJob starts the engine, and sets job.launcher as soon as there is one.
func joinJob() (*engine.Comm, error) {
	if ticket, err := join.Dial(Native); err != nil {
		return nil, err
	} else if ticket != nil {
		job.launcher, cma.Launcher = ticket, ticket.Launcher()
		job.universe, _ = strconv.Atoi(os.Getenv(launch.UniverseVariable))
		return joinOwn(ticket)
	}
	if client, err := pmi.Dial(); err != nil {
		return nil, err
	} else if client != nil {
		job.launcher, appNum, cma.Launcher = client, client.AppNum, os.Getppid()
		return joinForeign(client)
	}
	if err := checkAlone(); err != nil {
		return nil, err
	}
	s, err := segment.Create([]segment.Place{launch.Here()})
	if err != nil {
		return nil, err
	}
	if Native { // only C and Fortran can ask for the universe
		if host, err := launch.ThisHost(); err == nil {
			job.universe = host.Machine.DefaultRanks()
		}
	}
	job.segment, job.size = s, 1
	return start(s, 0, nil), nil
}

func joinOwn(ticket *join.Ticket) (*engine.Comm, error) {
	s, err := segment.Open(ticket.Segment)
	if err != nil {
		return nil, err
	}
	world := start(s, ticket.Local, func(rank int) bool {
		channel, err := ticket.Open(join.FateTopic)
		return err == nil && launch.WasFinalized(channel, rank)
	})
	job.launcher = shmrun{ticket, serveLauncher(ticket)}
	if s.Ranks() == ticket.Size {
		return world, nil
	}
	hostIP := pmi.HostIP
	if ticket.IP.IsValid() {
		hostIP = func() (netip.Addr, error) { return ticket.IP, nil }
	}
	return world, span(world, hostIP, func(endpoint []byte) ([][]byte, error) {
		channel, err := ticket.Open(join.EndpointTopic)
		if err != nil {
			return nil, err
		}
		var roster launch.Roster
		world.ProgressWhile("Init", func() { roster, err = launch.Exchange(channel, endpoint) }, func() { _ = channel.Close() })
		if err == nil && roster.Endpoints == nil {
			s.Mailbox(ticket.Local).Miss(roster.Absent)
			err = fault.New(fault.PeerGone, "rank %d ended before Init, which on several hosts every rank must call", roster.Absent)
		}
		return roster.Endpoints, err
	})
}

func joinForeign(client *pmi.Client) (*engine.Comm, error) {
	s, local, err := client.AttachSegment(launch.Here())
	if err != nil {
		return nil, err
	}
	if err := os.Setenv(aloneVariable, "1"); err != nil { // for this process's own children
		return nil, err
	}
	if job.segment, job.size = s, client.Size; Native {
		job.universe = client.UniverseSize()
	}
	world := start(s, local, func(int) bool { return true }) // these launchers end a job whose rank exits in any other way
	if s.Ranks() == client.Size {
		return world, nil
	}
	return world, span(world, pmi.HostIP, func(endpoint []byte) ([][]byte, error) { return client.Allgather("card", endpoint) })
}

// span makes the world that of a job on several hosts. allgather returns every rank's endpoint, in rank order.
func span(world *engine.Comm, hostIP func() (netip.Addr, error), allgather func(endpoint []byte) ([][]byte, error)) error {
	if name := os.Getenv(launch.IPVariable); name != "" {
		hostIP = func() (netip.Addr, error) { return Resolve(name) }
	}
	ip, err := hostIP()
	if err != nil {
		return err
	}
	return links.Span(world, ip, allgather)
}

// Resolve returns an address of a host, or of the network interface of that name.
func Resolve(host string) (netip.Addr, error) {
	if device, err := net.InterfaceByName(host); err == nil {
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && !prefix.Addr().IsLinkLocalUnicast() {
				return prefix.Addr(), nil
			}
		}
		return netip.Addr{}, fmt.Errorf("the interface %s has no address", host)
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, "0"))
	return address.AddrPort().Addr().Unmap(), err
}
