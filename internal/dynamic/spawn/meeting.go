package spawn

import (
	"cmp"
	"context"
	"encoding/gob"
	"io"
	"net"
	"net/netip"
	"slices"

	"github.com/shmpi/shmpi/internal/dynamic/port"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/process/pmi"
)

// A Meeting starts the job at its first Swap, and accepts it at a port of its own.
type Meeting struct {
	*port.Meeting // nil until then

	// Reasons has an entry for each process, which is empty unless it failed to start.
	Reasons []string

	ctx       context.Context
	interrupt func()
	order     *launch.Order
	id        uint64
	ip        netip.Addr

	name    string
	channel io.ReadWriteCloser
	to      *gob.Encoder
	ending  chan launch.Ending
}

// NewMeeting checks the commands. id is that of the Attachment, and ip is this host's address, if it has one yet.
func NewMeeting(ctx context.Context, commands []Command, id uint64, ip netip.Addr) (*Meeting, error) {
	order, reasons, err := NewOrder(commands)
	ctx, interrupt := context.WithCancel(ctx)
	m := &Meeting{Reasons: reasons, ctx: ctx, interrupt: interrupt, order: order, id: id, ip: ip, ending: make(chan launch.Ending, 1)}
	if err == nil && order == nil {
		err = fault.New(fault.Spawn, "%s", cmp.Or(reasons...))
	}
	return m, err
}

// Interrupt implements construct.Meeting.
func (m *Meeting) Interrupt() { m.interrupt() }

// Begun implements construct.Meeting.
func (m *Meeting) Begun() bool { return m.Meeting != nil && m.Meeting.Begun() }

// Swap implements construct.Meeting.
func (m *Meeting) Swap(ours []byte) ([]byte, error) {
	if m.Meeting == nil {
		if err := m.ctx.Err(); err != nil {
			return nil, err
		}
		if err := m.start(); err != nil {
			m.Reasons = slices.Repeat([]string{err.Error()}, len(m.Reasons))
			return nil, fault.New(fault.Spawn, "%v", err)
		}
	}
	theirs, err := m.Meeting.Swap(ours)
	if err == nil {
		_, err = fault.Unpack(theirs)
	}
	if err == nil {
		return theirs, nil
	}
	// The job is failing, and its launcher knows best why.
	select {
	case ending := <-m.ending:
		for rank := range m.Reasons {
			if rank >= len(ending.Joined) || !ending.Joined[rank] || !slices.Contains(ending.Joined, false) {
				m.Reasons[rank] = ending.Cause
			}
		}
		return nil, fault.New(fault.Spawn, "%s", ending.Cause)
	case <-m.ctx.Done():
		return nil, m.ctx.Err()
	}
}

func (m *Meeting) start() (err error) {
	var at netip.AddrPort
	if host := cmp.Or(m.order.Hosts...); host != "" {
		if !m.ip.IsValid() {
			if m.ip, err = ipTowards(m.ctx, host); err != nil {
				return err
			}
		}
		at = netip.AddrPortFrom(m.ip, 0)
	}
	if m.name, err = port.Open(at); err != nil {
		return err
	}
	if m.channel, err = process.OpenSpawnChannel(); err != nil {
		return err
	}
	for i := range m.order.Programs {
		p := &m.order.Programs[i]
		p.Env = append(p.Env, launch.ParentVariable+"="+m.name)
	}
	ctx, ended := context.WithCancel(m.ctx)
	m.Meeting, m.to = port.Accept(ctx, m.name), gob.NewEncoder(m.channel)
	go func() {
		defer ended()
		ending := launch.Ending{Cause: "the launcher has stopped taking orders"}
		_ = gob.NewDecoder(m.channel).Decode(&ending)
		m.ending <- ending
	}()
	m.order.ID = m.id
	return m.to.Encode(m.order)
}

// ipTowards asks the kernel for the address from which it would reach a host. No packet is sent.
func ipTowards(ctx context.Context, host string) (netip.Addr, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "udp", net.JoinHostPort(host, "22"))
	if err != nil {
		return pmi.HostIP() // the name may mean something only to ssh
	}
	return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap(), conn.Close()
}

// Close ends the meeting, and the job too unless it has connected.
func (m *Meeting) Close(connected bool) {
	defer m.interrupt()
	if m.Meeting != nil {
		m.Meeting.Close()
	}
	if connected {
		_ = m.to.Encode(true) // if the launcher has gone, so has the job
	}
	if m.channel != nil {
		_ = m.channel.Close()
	}
	if m.name != "" {
		_ = port.Close(m.name) // Finalize may have
	}
}
