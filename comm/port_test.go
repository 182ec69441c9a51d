package comm_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// The server of a pair of jobs.
func ExampleComm_Accept() {
	comm.Run(func(world *comm.Comm) (err error) {
		var port string
		if world.Rank() == 0 {
			if port, err = comm.OpenPort(nil); err != nil {
				return err
			}
			if err := comm.PublishName("weather", port, nil); err != nil {
				return err
			}
		}
		client, err := world.Accept(context.Background(), port, nil, 0)
		if err != nil {
			return err
		}
		fmt.Println("the client has", client.RemoteSize(), "ranks")
		return client.Disconnect()
	})
}

// The client of a pair of jobs.
func ExampleComm_Connect() {
	comm.Run(func(world *comm.Comm) error {
		port, err := comm.LookupName("weather", nil)
		if err != nil {
			return err
		}
		server, err := world.Connect(context.Background(), port, nil, 0)
		if err != nil {
			return err
		}
		return server.Disconnect()
	})
}

func hint(key, value string) *info.Info {
	hints := info.New()
	_ = hints.Set(key, value)
	return hints
}

func TestPortErrorsReachEveryRank(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		open, closed := check.Must(comm.OpenPort(nil)), check.Must(comm.OpenPort(nil))
		check.OK(t, comm.ClosePort(closed))
		check.Is(t, comm.ClosePort(closed), comm.ErrPort)
		check.Is(t, check.Err(comm.OpenPort(hint("ip_address", "0.0.0.0"))), comm.ErrPort)
		ctx, cancel := t.Context(), func() {}
		for _, meet := range []func(context.Context, string, *info.Info, int) (*comm.Comm, error){world.Accept, world.Connect} {
			check.Is(t, check.Err(meet(ctx, closed, nil, 1)), comm.ErrPort, "closed")
			check.Is(t, check.Err(meet(ctx, "no port", nil, 2)), comm.ErrPort)
			check.Is(t, check.Err(meet(ctx, open, nil, 3)), comm.ErrRoot)
			check.Is(t, check.Err(meet(ctx, open, nil, world.Rank())), comm.ErrMismatch)
			check.Is(t, check.Err(meet(ctx, open, hint("timeout", "soon"), 0)), comm.ErrArg)
			check.Is(t, check.Err(meet(ctx, open, hint("timeout", "0.01"), 0)), comm.ErrPort, "0.01 s")
			short := ctx
			if world.Rank() == 1 {
				short, cancel = context.WithTimeout(ctx, 10*time.Millisecond)
			}
			check.Is(t, check.Err(meet(short, open, nil, 1)), context.DeadlineExceeded)
			cancel()
		}
		barrier(t, world)
	})
}

func TestClientsQueueWhileAcceptAdvancesOtherWork(t *testing.T) {
	commtest.Run(t, 4, func(t *testing.T, world *comm.Comm) {
		long := make([]byte, 1<<20)
		if world.Rank() > 0 {
			port, _, err := comm.RecvValue[string](world, 0, 0)
			check.OK(t, err)
			check.OK(t, comm.Send(world, long, 0, 1))
			server := check.Must(comm.Self().Connect(t.Context(), port, nil, 0))
			comm.Isend(server, long, 0, world.Rank())
			check.OK(t, server.Disconnect())
			return
		}
		port, sum := check.Must(comm.OpenPort(nil)), 0
		for rank := 1; rank < 4; rank++ {
			check.OK(t, comm.SendValue(world, port, rank, 0))
			comm.Irecv(world, make([]byte, 1<<20), rank, 1)
		}
		for range 3 {
			client := check.Must(comm.Self().Accept(t.Context(), port, nil, 0))
			receive := comm.Irecv(client, long, 0, comm.AnyTag)
			check.OK(t, client.Disconnect())
			sum += check.Must(receive.Wait()).Tag
			check.Is(t, client.Disconnect(), comm.ErrComm)
		}
		check.Equal(t, sum, 1+2+3)
		check.Is(t, world.Disconnect(), comm.ErrComm)
	})
}

func TestNames(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, _ *comm.Comm) {
		dir := t.TempDir()
		t.Setenv("SHMPI_NAMES", dir)
		const odd = "../a name/with\x00anything"
		check.Is(t, check.Err(comm.LookupName(odd, nil)), comm.ErrName)
		check.OK(t, comm.PublishName(odd, "port", nil))
		check.OK(t, comm.PublishName("second", "port", nil))
		check.Is(t, comm.PublishName(odd, "other", nil), comm.ErrService, "already")
		check.Is(t, comm.PublishName("third", "", nil), comm.ErrPort)
		check.Equal(t, check.Must(comm.LookupName(odd, nil)), "port")
		check.Is(t, comm.UnpublishName(odd, "other", nil), comm.ErrService)
		check.OK(t, comm.UnpublishName(odd, "port", nil))
		check.Is(t, comm.UnpublishName(odd, "port", nil), comm.ErrService)
		check.Is(t, check.Err(comm.LookupName(odd, nil)), comm.ErrName)

		folder := check.Must(filepath.Glob(dir + "/*"))[0]
		check.Equal(t, check.Must(os.Stat(folder)).Mode().Perm(), 0o700)
		check.OK(t, os.Chmod(folder, 0o755))
		check.Is(t, check.Err(comm.LookupName("second", nil)), comm.ErrName, "private")
	})
}
