package port

import (
	"context"
	"net/netip"
	"strings"
	"testing"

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
