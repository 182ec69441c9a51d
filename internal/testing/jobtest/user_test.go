package jobtest_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func init() {
	// Each rank gives up root itself, because nobody could not reach the test's binary.
	roles["nobody's client"] = func(t testing.TB, world *comm.Comm, args []string) {
		const nobody = 65534
		check.OK(t, syscall.Setgroups(nil))
		check.OK(t, syscall.Setgid(nobody))
		check.OK(t, syscall.Setuid(nobody))
		check.Equal(t, socket.ThisHost().User, nobody)
		roles["client"](t, world, args)
	}
}

func TestAJobOfAnotherUserConnectsButSharesNoMemory(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run a job as another user")
	}
	silence := socket.Silence.String()
	server, client := start(t, nil, 2, "server", "everything", "", silence), start(t, nil, 3, "nobody's client", "everything", silence)
	check.Must(fmt.Fprintln(client.Stdin, server.Line()))
	check.Equal(t, server.Line(), "2 false") // only its own ranks share with it, and it needs no TCP
	client.End(0)
	server.End(0)
}
