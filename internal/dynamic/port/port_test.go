package port

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestAcceptGoesPastClientsThatAreSilentOrHaveGivenUp(t *testing.T) {
	name := check.Must(Open(netip.AddrPort{}))
	defer CloseAll()
	address := check.Must(parse(name))
	silent, quitter := check.Must(socket.Dial(t.Context(), &address)), check.Must(socket.Dial(t.Context(), &address))
	defer silent.Close()
	check.OK(t, quitter.Send([]byte("quitter"), nil))
	quitter.Close()

	answer := make(chan string)
	go func() { answer <- check.Must(meet(Connect(t.Context(), name+"\r\n"), "client")) }()
	check.Equal(t, check.Must(meet(Accept(t.Context(), name), "server")), "client")
	check.Equal(t, <-answer, "server")
}

// meet makes both swaps as the engine does, and returns the other leader's word.
func meet(m *Meeting, word string) (string, error) {
	defer m.hangUp()
	for {
		theirs, err := m.Swap(fault.Pack(nil, nil))
		if err == nil {
			theirs, err = m.Swap(fault.Pack([]byte(word), nil))
		}
		if err == nil {
			theirs, err = fault.Unpack(theirs)
		}
		if !errors.Is(err, fault.Again) {
			return string(theirs), err
		}
	}
}

// greeted returns the two leaders of a new port after their first Swap.
func greeted(t *testing.T, ctx context.Context) (name string, server, client *Meeting) { //nolint:revive // t comes first in a helper
	name = check.Must(Open(netip.AddrPort{}))
	server, client = Accept(ctx, name), Connect(ctx, name)
	t.Cleanup(func() {
		server.Close()
		client.Close()
		CloseAll()
	})
	asked := inBackground(func() ([]byte, error) { return client.Swap(nil) })
	check.Must(server.Swap(nil))
	check.OK(t, (<-asked).err)
	return name, server, client
}

func TestAClientThatStopsInMidMeetingIsServedLater(t *testing.T) {
	name, server, stopped := greeted(t, t.Context())
	go func() { _, _ = meet(Connect(t.Context(), name), "healthy") }()
	check.Is(t, check.Err(server.Swap(nil)), fault.Again)
	check.Equal(t, check.Must(meet(server, "server")), "healthy")

	check.Is(t, check.Err(stopped.Swap(nil)), fault.Again)
	served := inBackground(func() ([]byte, error) { return nil, check.Err(meet(stopped, "resumed")) })
	check.Equal(t, check.Must(meet(server, "server")), "resumed")
	check.OK(t, (<-served).err)
}

func TestTheContextEndsAMeetingForBothLeaders(t *testing.T) {
	for _, serverIsStopped := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		_, running, stopped := greeted(t, ctx)
		if serverIsStopped {
			running, stopped = stopped, running
		}
		cancel()
		check.Is(t, check.Err(running.Swap(fault.Pack(nil, nil))), context.Canceled)
		check.Is(t, check.Err(stopped.Swap(fault.Pack(nil, nil))), context.Canceled)
	}
}

func TestClientsThatGiveUpHoldNothingAtAPortThatNobodyAcceptsAt(t *testing.T) {
	address := check.Must(parse(check.Must(Open(netip.AddrPort{}))))
	defer CloseAll()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // finalizers close descriptors too
	descriptors := func() int { return len(check.Must(os.ReadDir("/proc/self/fd"))) }
	before := descriptors()
	for range 50 {
		quitter := check.Must(socket.Dial(t.Context(), &address))
		check.OK(t, quitter.Send([]byte("quitter"), nil))
		quitter.Close()
	}
	for start := time.Now(); descriptors() > before; time.Sleep(time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%d descriptors are still open", descriptors()-before)
		}
	}
}

func TestAHostOnlyPortNamesTheRemedyAndNotItsSecret(t *testing.T) {
	name := check.Must(Open(netip.AddrPort{}))
	defer CloseAll()
	address := check.Must(parse(name))
	address.Host.Machine++
	_, err := Connect(context.Background(), nameOf(address)).Swap(nil)
	check.Is(t, err, fault.Port, "ip_address", "SHMPI_IP_ADDRESS")
	check.Equal(t, strings.Contains(err.Error(), prefix), false)
}

func FuzzParse(f *testing.F) {
	f.Add(nameOf(socket.Address{Port: 1}))
	f.Add(prefix)
	f.Fuzz(func(t *testing.T, name string) {
		if address, err := parse(name); err == nil {
			check.Equal(t, check.Must(parse(nameOf(address))), address)
		} else {
			check.Is(t, err, fault.Port)
		}
	})
}
