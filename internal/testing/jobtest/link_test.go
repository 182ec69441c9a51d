package jobtest_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

func init() {
	dealings["exit"], dealings["stop"], dealings["unmappable"], dealings["again"] = exit, stop, unmappable, again
	dealings["absent sender"], dealings["second meeting"] = absentSender, secondMeeting
	roles["slow pipe"] = func(testing.TB, *comm.Comm, []string) {
		for piece := make([]byte, 64<<10); ; {
			n, err := os.Stdin.Read(piece)
			time.Sleep(30 * time.Millisecond)
			if _, writeErr := os.Stdout.Write(piece[:n]); err != nil || writeErr != nil {
				return
			}
		}
	}
	roles["first call"] = func(t testing.TB, world *comm.Comm, _ []string) {
		check.Equal(t, check.Must(collectives.AllreduceOne(world, 1, collectives.Sum)), world.Size())
	}
	roles["exhausted server"] = func(t testing.TB, _ *comm.Comm, _ []string) {
		port := check.Must(comm.OpenPort(nil))
		// The listener's first accept holds the next free number for a moment, and filling would leave that one
		// free. So the limit comes right after the listener's spare, the last descriptor on the null device.
		limit := uint64(64)
		for target := ""; target != os.DevNull; target, _ = os.Readlink(fmt.Sprint("/proc/self/fd/", limit)) {
			limit--
		}
		check.OK(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit + 1, Max: limit + 1}))
		for check.Err(syscall.Dup(0)) == nil {
		}
		fmt.Println(port)
		_, _ = io.ReadAll(os.Stdin)
	}
	// The server accepts one client for each line of its input.
	roles["prompted server"] = func(t testing.TB, world *comm.Comm, _ []string) {
		port := check.Must(comm.OpenPort(nil))
		fmt.Println(port)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			check.OK(t, check.Must(world.Accept(context.Background(), port, nil, 0)).Disconnect())
		}
	}
	roles["caller"] = func(t testing.TB, world *comm.Comm, args []string) {
		check.OK(t, check.Must(world.Connect(context.Background(), args[0], nil, 0)).Disconnect())
	}
}

// The other host learns the roster later than this one's first frame could reach it.
func TestAFirstCallThatOvertakesTheLauncher(t *testing.T) {
	c := newCluster(t)
	filter, slow := jobtest.Program("slow pipe"), filepath.Join(t.TempDir(), "ssh")
	script := fmt.Sprintf("#!%s\nexec %q \"$@\" < <(exec %q %q 2>/dev/null)\n", nettest.Need(t, "bash"), c.ssh, filter[0], filter[1])
	check.OK(t, os.WriteFile(slow, []byte(script), 0o700))
	c.ssh = "bash " + slow
	c.shmrun("-H {A},{B}", jobtest.Program("first call")...).End(0)
}

// In exit the client ends with no Finalize while its sends are on a slow wire, and the server talks back meanwhile.
func exit(t testing.TB, _, other *comm.Comm, server bool) {
	for i := range 40 {
		buf := bytes.Repeat([]byte{byte(i)}, []int{8, 64 << 10, 300 << 10, 64 << 10}[i%4])
		if !server {
			check.OK(t, comm.Send(other, buf, 0, 0))
			continue
		}
		got, _, err := comm.RecvAppend[byte](other, nil, 0, 0)
		check.Equal(t, []any{bytes.Equal(got, buf), err}, []any{true, nil})
		_ = comm.Send(other, buf[:1], 0, 0) // fails once the client has gone
	}
	if !server {
		syscall.Exit(0)
	}
}

func TestCompletedSendsOutliveTheirSender(t *testing.T) {
	t.Parallel()
	hosts := nettest.Hosts(t, 2)
	hosts[1].Throttle(t, "100mbit")
	server, client := pair(t, hosts, 0, 0, "exit")
	client.End(0)
	server.End(0)
}

// In absentSender the client learns of the server's farewell before it has looked whether its last bytes have left.
func absentSender(t testing.TB, _, other *comm.Comm, server bool) {
	buf := make([]byte, 256<<10)
	if check.OK(t, collectives.Barrier(other)); server {
		check.Must(comm.Recv(other, buf, 0, 0))
		return
	}
	send := comm.Isend(other, buf[:120<<10], 0, 0)
	time.Sleep(200 * time.Millisecond)
	check.Must(send.Wait())
}

func TestASendThatHasArrivedSucceedsWhateverFollows(t *testing.T) {
	t.Parallel()
	hosts := nettest.Hosts(t, 2)
	check.OK(t, hosts[1].Command("sh", "-c", "echo 4096 16384 16384 >/proc/sys/net/ipv4/tcp_wmem").Run())
	server, client := pair(t, hosts, 0, 0, "absent sender")
	server.End(0)
	client.End(0)
}

// In secondMeeting the client dies before it has used the link, which had closed after the first.
func secondMeeting(t testing.TB, world, other *comm.Comm, server bool) {
	port := check.Must(comm.OpenPort(nil))
	theirs := check.Must(collectives.AllgatherValue(other, port))[0]
	check.OK(t, other.Disconnect())
	if !server {
		check.Must(world.Connect(context.Background(), theirs, nil, 0))
		syscall.Exit(0)
	}
	check.Is(t, check.Err(comm.Recv(check.Must(world.Accept(context.Background(), port, nil, 0)), []int{}, 0, 0)), comm.ErrPeerGone)
}

func TestADeathIsNoticedAfterALinkHasClosed(t *testing.T) {
	server, client := pair(t, nil, 0, 0, "second meeting")
	client.End(0)
	server.End(0)
}

// In stop, rank 0 of the client has a link in use, and rank 1 has none yet. Both stop for longer than a host may be silent.
func stop(t testing.TB, world, other *comm.Comm, server bool) {
	buf := make([]byte, 3<<20)
	if !server {
		if world.Rank() == 0 {
			check.OK(t, comm.Send(other, buf[:0], 0, 0))
		}
		fmt.Println(os.Getpid())
		check.OK(t, syscall.Kill(os.Getpid(), syscall.SIGSTOP))
		for range 24 {
			check.Must(comm.Recv(other, buf, 0, 0))
		}
		return
	}
	check.Must(comm.Recv(other, buf, 0, 0))
	check.Must(os.Stdin.Read(buf))
	var sends []comm.Request
	for i := range 2 * 24 {
		sends = append(sends, comm.Isend(other, buf[:128<<10], i%2, 0))
	}
	check.OK(t, comm.WaitAll(sends...))
}

func TestAStoppedRankIsNotDead(t *testing.T) {
	check.NeedLong(t, "waits out the limit on silence")
	t.Parallel()
	server, client := pair(t, nettest.Hosts(t, 2), 0, 2, "stop")
	pids := []int{check.Must(strconv.Atoi(client.Line())), check.Must(strconv.Atoi(client.Line()))}
	awaitState(t, "T", pids...)
	check.Must(fmt.Fprintln(server.Stdin))
	time.Sleep(2 * shortSilence)
	for _, pid := range pids {
		check.OK(t, syscall.Kill(pid, syscall.SIGCONT))
	}
	client.End(0)
	server.End(0)
}

// In unmappable the two have a link, and then the server can map no chunk of the client's.
func unmappable(t testing.TB, _, other *comm.Comm, server bool) {
	buf := make([]byte, 2<<20)
	if check.OK(t, collectives.Barrier(other)); server {
		check.RefuseSharedMappings(t)
	}
	if check.OK(t, collectives.Barrier(other)); server {
		check.Is(t, check.Err(comm.Recv(other, buf, comm.AnySource, 0)), comm.ErrNoMemory)
	} else {
		check.Is(t, comm.Ssend(other, buf, 0, 0), comm.ErrNoMemory)
	}
}

func TestAMappingThatFailsIsAnErrorInBothJobs(t *testing.T) {
	server, client := pair(t, nil, 0, 0, "unmappable")
	client.End(0)
	server.End(0)
}

func TestAServerWithNoDescriptorsSaysSo(t *testing.T) {
	t.Parallel()
	server := start(t, nil, 0, "exhausted server")
	_, stderr := start(t, nil, 0, "caller", server.Line()).End(2)
	wantPhrases(t, stderr, "the other end has too many open files")
}

func TestAStoppedClientHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	server := start(t, nil, 0, "prompted server")
	port, descriptors := server.Line(), fmt.Sprintf("/proc/%d/fd", server.Process.Pid)
	idle := count(descriptors)
	stopped := start(t, nil, 0, "caller", port)
	for count(descriptors) == idle {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(100 * time.Millisecond) // for its greeting; without that it is only not in the queue yet
	check.OK(t, stopped.Process.Signal(syscall.SIGSTOP))
	awaitState(t, "T", stopped.Process.Pid) // until then it can still be accepted, and the server would rightly wait for it
	check.Must(fmt.Fprint(server.Stdin, "\n\n"))
	start(t, nil, 0, "caller", port).End(0)
	check.OK(t, stopped.Process.Signal(syscall.SIGCONT))
	stopped.End(0)
}

// In again the two jobs meet many times. Each drops the old communicator at a moment of its own, so that links
// close, stay open and are asked for again in every order. Each message must arrive, and the last link must close.
func again(t testing.TB, world, other *comm.Comm, server bool) {
	root := 0
	if server {
		root = world.Size() - 1
	}
	var port string
	if server && world.Rank() == root {
		port = check.Must(comm.OpenPort(nil))
		check.OK(t, comm.SendValue(other, port, 0, 0))
	} else if !server && world.Rank() == root {
		port, _, _ = comm.RecvValue[string](other, comm.AnySource, 0)
	}
	meet, random := world.Connect, rand.New(rand.NewPCG(uint64(world.Rank()), uint64(root)))
	if server {
		meet = world.Accept
	}
	linked := 0
	for round := range 150 {
		early := random.IntN(3) > 0
		if early {
			check.OK(t, other.Free())
			time.Sleep(time.Duration(random.IntN(2)*random.IntN(2000)) * time.Microsecond)
		}
		next := check.Must(meet(context.Background(), port, nil, root))
		if !early {
			check.OK(t, other.Free())
		}
		other = next
		greetEach(t, other, round, []int{1, 20_000, 60_000}[round%3])
		linked = max(linked, count("/proc/self/fd"))
	}
	check.OK(t, other.Disconnect())
	for count("/proc/self/fd") > linked-2*other.RemoteSize() {
		_, _, _ = comm.Iprobe[int](world, comm.AnySource, 0)
		time.Sleep(time.Millisecond)
	}
}

// greetEach exchanges n elements with each rank of the remote group.
func greetEach(t testing.TB, c *comm.Comm, round, n int) {
	out := make([]int, n)
	out[n-1] = round
	var sends []comm.Request
	for rank := range c.RemoteSize() {
		sends = append(sends, comm.Isend(c, out, rank, 0))
	}
	for rank := range c.RemoteSize() {
		in, _, err := comm.RecvAppend[int](c, nil, rank, 0)
		check.OK(t, err)
		check.Equal(t, in[n-1], round)
	}
	check.OK(t, comm.WaitAll(sends...))
}

func TestJobsMeetAgainWhileTheirLinksClose(t *testing.T) {
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		server, client := pair(t, hosts, 2, 2, "again")
		client.End(0)
		server.End(0)
	})
}
