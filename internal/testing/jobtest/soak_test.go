package jobtest_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

var soakRounds = flag.Int("soak.rounds", 0, "the N of TestSoak, in place of 3; it then compares times too")

// levels are what must not grow with the rounds that have passed.
type levels struct{ HeapKiB, SharedKiB, Mappings, Descriptors, Goroutines, LauncherDescriptors int }

// slack is for caches that fill by chance, such as a pool of chunks or a link's spare packets, and for threads.
var slack = levels{HeapKiB: 1 << 10, SharedKiB: 2 << 10, Mappings: 4, Descriptors: 1, Goroutines: 1, LauncherDescriptors: 1}

func measureLevels(t testing.TB) levels {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return levels{
		int(stats.HeapAlloc >> 10), int(check.SharedMemory(t) >> 10), strings.Count(string(check.Must(os.ReadFile("/proc/self/maps"))), "memfd"),
		count("/proc/self/fd"), runtime.NumGoroutine(), count(fmt.Sprintf("/proc/%d/fd", os.Getppid())),
	}
}

func (l levels) within(base levels) bool {
	return l.HeapKiB <= base.HeapKiB+slack.HeapKiB && l.SharedKiB <= base.SharedKiB+slack.SharedKiB && l.Mappings <= base.Mappings+slack.Mappings &&
		l.Descriptors <= base.Descriptors+slack.Descriptors && l.Goroutines <= base.Goroutines+slack.Goroutines &&
		l.LauncherDescriptors <= base.LauncherDescriptors+slack.LauncherDescriptors
}

// A soaker is a rank of a job that spawns a job in each round, and serves a client that lives on.
type soaker struct {
	testing.TB
	world      *comm.Comm
	host, port string
	times      []time.Duration
}

func init() {
	roles["soak"] = func(t testing.TB, world *comm.Comm, args []string) {
		n, s := check.Must(strconv.Atoi(args[0])), &soaker{TB: t, world: world, host: args[1]}
		s.port = check.Must(collectives.BcastValue(world, check.Must(comm.OpenPort(nil)), 0))
		check.OK(t, s.spawn("soak client", s.port, strconv.Itoa(10*n)).Disconnect())
		s.rounds(n)
		before := s.settle(func(_ levels, waited time.Duration) bool { return waited > 300*time.Millisecond })
		s.rounds(9 * n)
		after := s.settle(func(l levels, waited time.Duration) bool {
			return l.within(before) && waited > 300*time.Millisecond || waited > 20*time.Second
		})
		median := func(times []time.Duration) time.Duration { return slices.Sorted(slices.Values(times))[n/2] }
		first, last := median(s.times[:n]), median(s.times[9*n:])
		fmt.Printf("rank %d after %d rounds: %+v, %v each\nrank %[1]d after %[5]d rounds: %+[6]v, %[7]v each\n", world.Rank(), n, before, first, 10*n, after, last)
		if !after.within(before) || args[2] == "true" && last > first*3/2 {
			t.Errorf("the levels have risen")
		}
	}
	roles["soak client"] = func(t testing.TB, world *comm.Comm, args []string) {
		check.OK(t, comm.Parent().Disconnect())
		for range check.Must(strconv.Atoi(args[1])) {
			dealWith(t, check.Must(world.Connect(context.Background(), args[0], nil, 0)), true)
		}
		time.Sleep(time.Hour) // so that its end closes nothing
	}
	roles["soak child"] = func(t testing.TB, _ *comm.Comm, _ []string) { dealWith(t, comm.Parent(), true) }
}

func (s *soaker) spawn(role string, args ...string) *comm.Comm {
	cmd := command(2, role, args...)
	check.OK(s, cmd.Hints.Set("host", s.host))
	return spawn(s.world, cmd)
}

// settle lets links close and jobs end.
func (s *soaker) settle(enough func(l levels, waited time.Duration) bool) levels {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		l, done := measureLevels(s), 0
		if enough(l, time.Since(start)) {
			done = 1
		}
		if check.Must(collectives.AllreduceOne(s.world, done, collectives.Sum)) == s.world.Size() {
			return l
		}
	}
}

func (s *soaker) rounds(n int) {
	for range n {
		start := time.Now()
		for range 20 {
			churn(s, s.world)
		}
		port, name := check.Must(comm.OpenPort(nil)), fmt.Sprint("soak", os.Getpid())
		check.OK(s, errors.Join(comm.PublishName(name, port, nil), comm.UnpublishName(name, port, nil), comm.ClosePort(port)))
		dealWith(s, s.spawn("soak child"), false)
		dealWith(s, check.Must(s.world.Accept(context.Background(), s.port, nil, 0)), false)
		s.times = append(s.times, time.Since(start))
	}
}

func dealWith(t testing.TB, other *comm.Comm, high bool) {
	greetEach(t, other, 1, 100_000)
	merged := check.Must(other.Merge(high))
	churn(t, merged)
	check.OK(t, errors.Join(other.Disconnect(), merged.Free()))
}

// churn makes and frees communicators, a window, memory and requests, and leaves a message unreceived.
func churn(t testing.TB, parent *comm.Comm) {
	c, host := check.Must(parent.Dup()), check.Must(parent.SplitType(comm.Shared, 0, nil))
	cart := check.Must(c.CreateCart([]int{c.Size()}, []bool{true}, false))
	window, shared, private := check.Must(comm.NewWindow[byte](host, 64<<10)), check.Must(comm.Alloc[byte](40<<10)), make([]byte, 40<<10)
	next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	var requests []comm.Request
	for tag := range 50 {
		requests = append(requests, comm.Irecv(c, private[tag:][:1], previous, tag), comm.Isend(c, shared[:1], next, tag))
	}
	unmatched := comm.Irecv(c, private[:0], previous, 99)
	unmatched.Cancel()
	check.Is(t, check.Err(unmatched.Wait()), comm.ErrCanceled)
	check.OK(t, errors.Join(comm.WaitAll(requests...), comm.Send(c, shared[:100], next, 98), window.Fence(),
		collectives.Bcast(c, private, 0), collectives.Allreduce(c, private[:1000], shared[:1000], collectives.Sum), collectives.Scan(c, private, shared, collectives.Sum)))
	check.OK(t, errors.Join(window.Free(), comm.Free(shared), cart.Free(), host.Free(), c.Free()))
}

func TestSoak(t *testing.T) {
	t.Setenv("SHMPI_NAMES", t.TempDir())
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		near, far := (*nettest.Host)(nil), "localhost"
		if hosts != nil {
			near, far = hosts[0], hosts[1].IP
			t.Setenv("SHMPI_SSH", nettest.Login(t, hosts))
			t.Setenv("SHMPI_IP_ADDRESS", near.IP)
		}
		job := start(t, near, 2, "soak", strconv.Itoa(max(*soakRounds, 3)), far, strconv.FormatBool(*soakRounds > 0))
		stdout, stderr := job.End(0)
		check.Equal(t, stderr, "")
		t.Log("\n" + stdout)
	})
}
