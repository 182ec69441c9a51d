package port

import (
	"context"
	"net/netip"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/check"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/socket"
)

func TestAcceptGoesPastClientsThatAreSilentOrHaveGivenUp(t *testing.T) {
	name := check.Must(Open(netip.AddrPort{}))
	defer CloseAll()
	address := check.Must(parse(name))
	silent, quitter := check.Must(socket.Dial(t.Context(), &address)), check.Must(socket.Dial(t.Context(), &address))
	defer silent.Close()
	check.OK(t, quitter.Send([]byte("quitter"), nil))
	quitter.Close()

	answer := make(chan []byte)
	go func() { answer <- check.Must(Connect(t.Context(), name+"\r\n").Swap([]byte("client"))) }()
	check.Equal(t, string(check.Must(Accept(t.Context(), name).Swap([]byte("server")))), "client")
	check.Equal(t, string(<-answer), "server")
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
