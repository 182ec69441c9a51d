package pool_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/comm/pool"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestMain(m *testing.M) {
	pool.Main()
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // else each worker idles for a second
	m.Run()
}

// An order is a task that first appends its number to a file, if it names one.
type order struct {
	Do, Log string
	N       int
}

var leaked [][]byte

var obey = pool.Register("obey", func(o order) (int, error) {
	if o.Log != "" {
		log := check.Must(os.OpenFile(o.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
		check.Must(fmt.Fprintln(log, o.N)) // and the descriptor leaks
	}
	switch o.Do {
	case "pid":
		return os.Getpid(), nil
	case "fail":
		return 1, fmt.Errorf("task %d: 100%%", o.N)
	case "panic":
		panic(fmt.Sprint("task ", o.N))
	case "exit":
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 10_000), "last words")
		os.Exit(o.N % 4)
	case "goexit":
		runtime.Goexit()
	case "kill":
		return 0, syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "stray":
		check.Must(0, syscall.Setpgid(0, check.Must(syscall.Getpgid(os.Getppid()))))
		fallthrough
	case "block":
		select {}
	case "spin":
		for o.N >= 0 {
			o.N ^= 1
		}
	case "leak":
		leaked = append(leaked, bytes.Repeat([]byte{1}, 1<<20))
	case "orphan":
		child := exec.Command("sleep", "1000")
		child.Stderr = os.Stderr
		err := child.Start()
		return child.Process.Pid, err
	case "nap":
		time.Sleep(time.Duration(o.N) * time.Millisecond)
	}
	return 2 * o.N, nil
})

var (
	echo    = pool.Register("echo", func(b []byte) ([]byte, error) { return b, nil })
	nothing = pool.Register("nothing", func(*int) (*int, error) { return nil, nil })
	twin    = pool.Register("twin", func(int) (int, error) { return 1, nil })
	_       = pool.Register("twin", func(int) (int, error) { return 2, nil })
)

func start[In, Out any](t *testing.T, f *pool.Func[In, Out], o pool.Options) *pool.Pool[In, Out] {
	o.Stderr = cmp.Or(o.Stderr, io.Discard)
	p := check.Must(pool.New(f, o))
	t.Cleanup(func() { check.OK(t, p.Close()) })
	return p
}

func awaitDeath(pid int) { // the test's own timeout ends this if it lives on
	for stat := []byte("?"); len(stat) > 0 && !bytes.Contains(stat, []byte(") Z ")); time.Sleep(time.Millisecond) {
		stat, _ = os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	}
}

func awaitFile(name string) {
	for _, err := os.Stat(name); err != nil; _, err = os.Stat(name) {
		time.Sleep(time.Millisecond)
	}
}

// holdings counts this process's children, descriptors and shared mappings.
func holdings() (counts [3]int) {
	for _, name := range check.Must(filepath.Glob("/proc/[0-9]*/status")) {
		if status, _ := os.ReadFile(name); bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())) {
			counts[0]++
		}
	}
	counts[1], counts[2] = len(check.Must(os.ReadDir("/proc/self/fd"))), bytes.Count(check.Must(os.ReadFile("/proc/self/maps")), []byte("memfd:"))
	return counts
}

// judge returns what is wrong with the outcome of a task, if anything.
func judge(o order, got int, err error) error {
	exit, died := errors.AsType[*comm.ExitError](err)
	var right bool
	switch o.Do {
	case "fail":
		right = got == 0 && err != nil && err.Error() == fmt.Sprintf("task %d: 100%%", o.N)
	case "panic":
		right = died && exit.Code == 2 && exit.Signal == nil && strings.HasSuffix(err.Error(), fmt.Sprint("panic: task ", o.N))
	case "exit":
		right = died && exit.Code == o.N%4 && bytes.HasSuffix(exit.Stderr, []byte("chatter\nlast words")) && len(exit.Stderr) == 32<<10
	case "goexit":
		right = died && strings.Contains(err.Error(), "Goexit")
	case "kill":
		right = died && exit.Code == 137 && exit.Signal == syscall.SIGKILL
	case "block", "spin":
		right = err == context.DeadlineExceeded //nolint:errorlint // the very value
	case "hurry":
		right = err == nil && got == 2*o.N || errors.Is(err, context.DeadlineExceeded)
	default:
		right = err == nil && got == 2*o.N
	}
	if right {
		return nil
	}
	return fmt.Errorf("%+v gave %d and %q", o, got, fmt.Sprint(err))
}

func TestTasksThatCrashHangLeakAndAreCanceled(t *testing.T) {
	tasks := 3000
	if testing.Short() {
		tasks = 300
	}
	log := filepath.Join(t.TempDir(), "log")
	check.OK(t, start(t, obey, pool.Options{Workers: 1}).Close()) // the runtime's poller keeps its descriptors
	before := holdings()
	p := start(t, obey, pool.Options{Workers: 3, MaxTasks: 40})
	faults := []string{"fail", "panic", "exit", "goexit", "kill", "block", "spin", "leak", "hurry", "hurry"}
	var callers sync.WaitGroup
	var sure atomic.Int64 // how many must have run
	for caller := range 5 {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(caller), 0))
			for n := caller; n < tasks; n += 5 {
				o, patience := order{Log: log, N: n}, time.Hour
				if i := random.IntN(8 * len(faults)); i < len(faults) {
					o.Do = faults[i]
				}
				if o.Do == "block" || o.Do == "spin" || o.Do == "hurry" {
					patience = time.Duration(random.IntN(10_000)) * time.Microsecond
				} else {
					sure.Add(1)
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				got, err := p.Do(ctx, o)
				if cancel(); judge(o, got, err) != nil {
					t.Error(judge(o, got, err))
				}
			}
		})
	}
	callers.Wait()
	check.OK(t, p.Close())
	check.Equal(t, holdings(), before)
	ran := slices.Sorted(strings.FieldsSeq(string(check.Must(os.ReadFile(log)))))
	check.Equal(t, []bool{len(ran) >= int(sure.Load()), len(slices.Compact(ran)) == len(ran)}, []bool{true, true})
}

func TestWorkersAreReplaced(t *testing.T) {
	p := start(t, obey, pool.Options{Workers: 1, MaxTasks: 2})
	pid := func() int { return check.Must(p.Do(t.Context(), order{Do: "pid"})) }
	first, again, second := pid(), pid(), pid()
	check.Equal(t, []bool{first == again, first == second}, []bool{true, false})

	// A death between two tasks is neither's error.
	check.OK(t, syscall.Kill(second, syscall.SIGKILL))
	awaitDeath(second)
	check.Equal(t, pid() == second, false)

	orphan := check.Must(p.Do(t.Context(), order{Do: "orphan"}))
	awaitDeath(orphan)

	// A context that has ended costs no worker.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	third := pid()
	check.Is(t, check.Err(p.Do(ended, order{})), context.Canceled)
	check.Equal(t, pid(), third)
}

func TestMessagesOfAnyLength(t *testing.T) {
	p := start(t, echo, pool.Options{Workers: 1})
	const piece, header = 256 << 10, 8
	for _, n := range []int{0, 1, piece - header - 1, piece - header, piece - header + 1, 2*piece - header, 5 << 20} {
		data := make([]byte, n)
		check.Must(rand.NewChaCha8([32]byte{}).Read(data))
		check.Equal(t, bytes.Equal(check.Must(p.Do(t.Context(), data)), data), true)
	}
}

func TestMap(t *testing.T) {
	p := start(t, obey, pool.Options{Workers: 2})
	read, n := 0, 0
	endless := func(yield func(order) bool) {
		for ; yield(order{Do: []string{"nap", "", "fail", "", "panic"}[read%5], N: read % 7}); read++ {
		}
	}
	for got, err := range p.Map(t.Context(), endless) {
		check.OK(t, judge(order{Do: []string{"nap", "", "fail", "", "panic"}[n%5], N: n % 7}, got, err))
		if n++; read > n+16 {
			t.Fatalf("it has read %d values for %d results", read, n)
		} else if n == 40 {
			break
		}
	}
	for range p.Map(t.Context(), slices.Values([]order{{}, {Do: "block"}, {Do: "spin"}})) {
		break
	}

	ctx, cancel := context.WithCancel(t.Context())
	var last error
	for _, last = range p.Map(ctx, endless) {
		cancel()
	}
	cancel()
	check.Is(t, last, context.Canceled)
	check.OK(t, p.Close())
	for _, last = range p.Map(t.Context(), endless) {
	}
	check.Is(t, last, os.ErrClosed)
}

func TestCloseWaitsForRunningTasks(t *testing.T) {
	var stderr strings.Builder
	p, log := start(t, obey, pool.Options{Workers: 1, Stderr: &stderr}), filepath.Join(t.TempDir(), "log")
	check.Equal(t, check.Err(p.Do(t.Context(), order{Do: "exit"})) != nil, true)
	outcome := make(chan error, 1)
	go func() { outcome <- check.Err(p.Do(t.Context(), order{"nap", log, 50})) }()
	awaitFile(log)
	check.OK(t, errors.Join(p.Close(), <-outcome))
	check.Is(t, check.Err(p.Do(t.Context(), order{})), os.ErrClosed)
	check.Equal(t, stderr.String(), strings.Repeat("chatter\n", 10_000)+"last words")
}

func TestNothingHoldsDoPastItsContext(t *testing.T) {
	unread, stderr := io.Pipe()
	p := start(t, obey, pool.Options{Workers: 2, Stderr: stderr})
	for _, what := range []string{"stray", "panic"} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		check.Is(t, check.Err(p.Do(ctx, order{Do: what})), context.DeadlineExceeded)
		cancel()
	}
	check.OK(t, unread.Close())
}

func TestMisuse(t *testing.T) {
	late := pool.Register("late", func(int) (int, error) { return 0, nil })
	for says, err := range map[string]error{
		"after Main":  check.Err(pool.New(late, pool.Options{})),
		"2 functions": check.Err(pool.New(twin, pool.Options{})),
		"is nil":      check.Err(pool.New(pool.Register[int, int]("nil", nil), pool.Options{})),
		"not made by": check.Err(pool.New[int, int](nil, pool.Options{})),
		"Workers":     check.Err(pool.New(echo, pool.Options{Workers: -1})),
		"1024":        check.Err(pool.New(echo, pool.Options{Workers: 1 << 20})),
		"MaxTasks":    check.Err(pool.New(echo, pool.Options{MaxTasks: -1})),
		"pool is nil": new(pool.Pool[int, int]).Close(),
	} {
		check.Is(t, err, comm.ErrArg, says)
	}
	p := start(t, nothing, pool.Options{})
	check.Is(t, check.Err(p.Do(t.Context(), nil)), comm.ErrType, "nil")
	check.Is(t, check.Err(p.Do(t.Context(), new(1))), comm.ErrType, "in the worker")
}

func TestAPoolInsideARank(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		p := start(t, obey, pool.Options{})
		check.Equal(t, check.Err(p.Do(t.Context(), order{Do: "kill"})) != nil, true)
		doubled := check.Must(p.Do(t.Context(), order{N: world.Rank() + 1}))
		check.Equal(t, check.Must(collectives.AllreduceOne(world, doubled, collectives.Sum)), 6)
	})
}

// This test's task is to be the parent of a pool.
var nested = pool.Register("nested", func(log string) (int, error) {
	p, err := pool.New(obey, pool.Options{Workers: 1})
	if err != nil {
		return 0, err
	}
	go func() {
		_, _ = p.Do(context.Background(), order{"spin", log, check.Must(p.Do(context.Background(), order{Do: "pid"}))})
	}()
	awaitFile(log)
	return os.Getpid(), nil
})

func TestWorkersDieWithTheirParent(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	parent := check.Must(start(t, nested, pool.Options{Workers: 1}).Do(t.Context(), log))
	var worker int
	for ; worker == 0; time.Sleep(time.Millisecond) {
		worker, _ = strconv.Atoi(strings.TrimSpace(string(check.Must(os.ReadFile(log)))))
	}
	check.OK(t, syscall.Kill(parent, syscall.SIGKILL))
	awaitDeath(worker)
}
