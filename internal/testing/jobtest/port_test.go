package jobtest_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/socket"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/colltest"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

// A dealing is what two jobs do once they are connected.
type dealing func(t testing.TB, world, other *comm.Comm, server bool)

var dealings = map[string]dealing{
	"everything": everything, "death": death, "cut": cut, "flood": flood, "window": window,
}

func init() {
	// The server prints its port, and the client reads that from its input.
	roles["server"] = func(t testing.TB, world *comm.Comm, args []string) {
		socket.Silence = check.Must(time.ParseDuration(args[2]))
		port, root, hints := "", world.Size()-1, info.New()
		if check.OK(t, hints.Set("ip_address", args[1])); world.Rank() == root {
			port = check.Must(comm.OpenPort(hints))
			fmt.Println(port)
		}
		dealings[args[0]](t, world, check.Must(world.Accept(context.Background(), port, nil, root)), true)
	}
	roles["client"] = func(t testing.TB, world *comm.Comm, args []string) {
		socket.Silence = check.Must(time.ParseDuration(args[1]))
		port, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		dealings[args[0]](t, world, check.Must(world.Connect(context.Background(), port, nil, 0)), false)
	}
	roles["publisher"] = func(t testing.TB, _ *comm.Comm, args []string) {
		check.OK(t, comm.PublishName("service", args[0], nil))
		fmt.Println("published")
		_, _ = os.Stdin.Read([]byte{0})
	}
}

const shortSilence = 4 * time.Second

// pair starts a server and a client, on hosts of their own if there are any.
func pair(t *testing.T, hosts []*nettest.Host, servers, clients int, dealing string) (server, client *jobtest.Job) {
	ip, silence := "", socket.Silence.String()
	if hosts == nil {
		hosts = make([]*nettest.Host, 2)
	} else {
		ip = hosts[0].IP
	}
	if dealing == "cut" || dealing == "stop" {
		silence = shortSilence.String()
	}
	server, client = start(t, hosts[0], servers, "server", dealing, ip, silence), start(t, hosts[1], clients, "client", dealing, silence)
	check.Must(fmt.Fprintln(client.Stdin, server.Line()))
	return server, client
}

func onOneHostAndOnTwo(t *testing.T, test func(t *testing.T, hosts []*nettest.Host)) {
	t.Run("one host", func(t *testing.T) { test(t, nil) })
	t.Run("two hosts", func(t *testing.T) { test(t, nettest.Hosts(t, 2)) })
}

// everything runs messages of every kind and all collectives, across the groups and merged.
func everything(t testing.TB, world, other *comm.Comm, server bool) {
	shared := check.Must(comm.Alloc[byte](6 << 20))
	for _, n := range []int{0, 8, 5000, 128 << 10, 200 << 10, 3 << 20} {
		for _, buf := range [][]byte{make([]byte, 2*n), shared[:2*n]} {
			copy(buf, bytes.Repeat([]byte{byte(world.Rank())}, n))
			var sends []comm.Request
			for rank := range other.RemoteSize() {
				sends = append(sends, comm.Isend(other, buf[:n], rank, n), comm.Issend(other, buf[:n], rank, n))
			}
			for range sends {
				from := check.Must(comm.Recv(other, buf[n:], comm.AnySource, n)).Source
				check.Equal(t, bytes.Count(buf[n:], []byte{byte(from)}), n)
			}
			check.OK(t, comm.WaitAll(sends...))
			check.OK(t, collectives.Barrier(other))
		}
	}
	colltest.Check(t, other, 1)
	merged := check.Must(other.Merge(!server))
	colltest.Check(t, merged, 2)
	// Groups that mix the jobs, whose members have not all met.
	half := check.Must(merged.Split(merged.Rank()%2, 0))
	check.OK(t, collectives.Barrier(check.Must(half.CreateInter(0, merged, 1-merged.Rank()%2, 0))))
	if merged.Rank() == 0 {
		fmt.Println(check.Must(merged.SplitType(comm.Shared, 0, nil)).Size(), usesTCP())
		merged.Revoke()
	} else {
		_, _ = merged.SplitType(comm.Shared, 0, nil) // the revocation may overtake it
	}
	check.Is(t, check.Err(comm.Recv(merged, shared, comm.AnySource, 0)), comm.ErrCanceled)
	check.OK(t, other.Disconnect())
}

var inherited = tcpSockets() // Hydra leaves some open

func usesTCP() bool { return tcpSockets() > inherited }

func tcpSockets() (n int) {
	table := string(check.Must(os.ReadFile("/proc/self/net/tcp")))
	for _, fd := range check.Must(os.ReadDir("/proc/self/fd")) {
		target, _ := os.Readlink("/proc/self/fd/" + fd.Name())
		if inode, ok := strings.CutPrefix(target, "socket:["); ok && strings.Contains(table, " "+strings.TrimSuffix(inode, "]")+" ") {
			n++
		}
	}
	return n
}

func TestTwoJobsConnect(t *testing.T) {
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		server, client := pair(t, hosts, 2, 3, "everything")
		check.Equal(t, server.Line(), map[bool]string{true: "5 false", false: "2 true"}[hosts == nil])
		client.End(0)
		server.End(0)
	})
}

// In death, rank 0 of the client leaves without a word, and then rank 1 sends and is killed.
func death(t testing.TB, world, other *comm.Comm, server bool) {
	v := []int{7}
	switch {
	case server:
		check.Must(comm.Recv(other, v, 1, 0))
		_, err := comm.Recv(other, v, comm.AnySource, 0)
		check.Is(t, err, comm.ErrPeerGone, "died")
		check.Equal(t, err.(*comm.OpError).Peer, 1) //nolint:errorlint // the very type is promised
		check.Is(t, check.Err(comm.Recv(other, v, comm.AnySource, 0)), comm.ErrPeerGone, "every rank")
		check.Is(t, comm.Send(other, v, 1, 0), comm.ErrPeerGone)
		check.OK(t, other.Disconnect())
	case world.Rank() == 1:
		check.Is(t, check.Err(comm.Recv(world, v, 0, 0)), comm.ErrPeerGone)
		check.OK(t, comm.Send(other, v, 0, 0))
		check.OK(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
}

func TestADeathIsReportedOnceAndEndsOnlyItsOwnJob(t *testing.T) {
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		server, client := pair(t, hosts, 0, 2, "death")
		client.End(128 + int(syscall.SIGKILL))
		server.End(0)
	})
}

// In cut the server's link is idle, and the client's has data on its way.
func cut(t testing.TB, _, other *comm.Comm, server bool) {
	check.OK(t, collectives.Barrier(other))
	fmt.Println("connected")
	var err error
	for err == nil && !server {
		err = comm.Send(other, make([]byte, 1000), 0, 0)
		time.Sleep(10 * time.Millisecond)
	}
	if server {
		_, err = comm.Recv(other, []byte{}, 0, 1)
	}
	check.Is(t, err, comm.ErrPeerGone, "out of reach")
}

func TestACutLinkGivesErrPeerGone(t *testing.T) {
	t.Parallel()
	hosts := nettest.Hosts(t, 2)
	server, client := pair(t, hosts, 0, 0, "cut")
	check.Equal(t, []string{server.Line(), client.Line()}, []string{"connected", "connected"})
	hosts[1].Cut(t)
	client.End(0)
	server.End(0)
}

// In flood the client sends far more than the server's budget before the server takes any.
func flood(t testing.TB, _, other *comm.Comm, server bool) {
	const messages = 1500
	buf := make([]int, 16<<10)
	if !server {
		var sends []comm.Request
		for i := range messages {
			sends = append(sends, comm.Isend(other, buf, 0, i))
		}
		check.OK(t, comm.Send(other, buf[:0], 0, messages))
		check.OK(t, comm.WaitAll(sends...))
		return
	}
	check.Must(comm.Probe[int](other, 0, messages))
	var stats runtime.MemStats
	runtime.GC()
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > 80<<20 {
		t.Errorf("it holds %d MiB", stats.HeapAlloc>>20)
	}
	for i := range messages + 1 {
		check.Equal(t, check.Must(comm.Recv(other, buf, 0, comm.AnyTag)).Tag, i)
	}
}

func TestTheBudgetHoldsAcrossJobs(t *testing.T) {
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		server, client := pair(t, hosts, 0, 0, "flood")
		client.End(0)
		server.End(0)
	})
}

func window(t testing.TB, _, other *comm.Comm, server bool) {
	merged := check.Must(other.Merge(!server))
	w, err := comm.NewWindow[int](merged, 1)
	if err != nil {
		check.Is(t, err, comm.ErrComm, "different hosts")
		fmt.Println("refused")
		return
	}
	w.Part(merged.Rank())[0] = merged.Rank() + 1
	if check.OK(t, w.Fence()); !server {
		check.Is(t, check.Err(comm.Recv(other, []int{}, 0, 0)), comm.ErrPeerGone)
	}
	fmt.Println(w.All())
	check.OK(t, w.Free())
}

func TestAWindowSpansJobsButNotHosts(t *testing.T) {
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		server, client := pair(t, hosts, 1, 2, "window")
		check.Equal(t, client.Line(), map[bool]string{true: "[1 2 3]", false: "refused"}[hosts == nil])
		client.End(0)
		server.End(0)
	})
}

func TestAHostOnlyPortTellsAnotherHostTheRemedy(t *testing.T) {
	hosts := nettest.Hosts(t, 2)
	server, client := start(t, hosts[0], 0, "server", "", "", "20s"), start(t, hosts[1], 2, "client", "", "20s")
	check.Must(fmt.Fprintln(client.Stdin, server.Line()))
	if _, stderr := client.End(2); !strings.Contains(stderr, "ip_address") {
		t.Error("no remedy")
	}
}

func TestANameVanishesWithItsPublisher(t *testing.T) {
	t.Setenv("SHMPI_NAMES", t.TempDir())
	for _, port := range []string{"a long first port", "second"} {
		publisher := start(t, nil, 0, "publisher", port)
		publisher.Line()
		check.Equal(t, check.Must(comm.LookupName("service", nil)), port)
		start(t, nil, 0, "publisher", "rival").End(1)
		check.OK(t, publisher.Process.Kill())
		publisher.End(-1)
		check.Is(t, check.Err(comm.LookupName("service", nil)), comm.ErrName)
	}
}
