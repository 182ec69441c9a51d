//go:build amd64 || arm64

package sysmon

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// Quiet does not hold up a start for a monitor that is awake and waits for a busy CPU. The tests can afford to.
var quietOnce = sync.OnceValue(func() (tid int) {
	for start := time.Now(); tid == 0 && time.Since(start) < 10*time.Second; {
		tid = Quiet()
	}
	return tid
})

func monitor(t *testing.T) int {
	if _, err := os.ReadFile("/proc/self/syscall"); err != nil {
		t.Skip("the kernel does not show where threads sleep:", err)
	}
	tid := quietOnce()
	if tid == 0 {
		t.Fatal("the monitor thread was not found")
	}
	return tid
}

func ownSlack() int { return check.Must(unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)) }

func TestTheMonitorHasSlack(t *testing.T) {
	text, err := os.ReadFile("/proc/" + strconv.Itoa(monitor(t)) + "/timerslack_ns")
	if os.IsPermission(err) {
		t.Skip("reading another thread's slack needs CAP_SYS_NICE")
	}
	check.Equal(t, strings.TrimSpace(string(text)), strconv.Itoa(int(Slack)))
}

// Each goroutine blocks the only processor in a system call, so the monitor has to start a thread for the next.
func TestThreadsAndChildrenKeepOrdinaryTimers(t *testing.T) {
	usual := ownSlack()
	monitor(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var pipe [2]int
	check.OK(t, unix.Pipe2(pipe[:], unix.O_CLOEXEC))
	const threads = 12
	var blocked, ended sync.WaitGroup
	blocked.Add(threads)
	for range threads {
		ended.Go(func() {
			if slack := ownSlack(); slack != usual {
				t.Errorf("a thread has %d ns of slack", slack)
			}
			blocked.Done()
			_, _ = unix.Read(pipe[0], make([]byte, 1))
			slack, err := exec.Command("cat", "/proc/self/timerslack_ns").Output()
			if err != nil || strings.TrimSpace(string(slack)) != strconv.Itoa(usual) {
				t.Errorf("a child has %q ns of slack: %v", slack, err)
			}
		})
	}
	blocked.Wait()
	check.OK(t, unix.Close(pipe[1]))
	ended.Wait()
	check.OK(t, unix.Close(pipe[0]))
}

func TestASpinningGoroutineIsStillPreempted(t *testing.T) {
	monitor(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var stop atomic.Bool
	time.AfterFunc(time.Millisecond, func() { stop.Store(true) })
	for start := time.Now(); !stop.Load(); {
		if time.Since(start) > time.Minute {
			t.Fatal("the timer never ran")
		}
	}
}

// Preemption and the collector use the same signal, and would hang if one of theirs were lost.
func TestOtherThreadsStillGetTheSignal(t *testing.T) {
	tid := monitor(t)
	var stop atomic.Bool
	var others sync.WaitGroup
	others.Go(func() {
		for !stop.Load() { // only a signal can stop this loop
		}
	})
	others.Go(func() {
		for !stop.Load() {
			runtime.GC()
		}
	})
	for range 30 {
		if again := Quiet(); again != tid && again != 0 {
			t.Errorf("thread %d passed for the monitor, which is %d", again, tid)
		}
	}
	stop.Store(true)
	others.Wait()

	urgent := make(chan os.Signal, 1)
	signal.Notify(urgent, unix.SIGURG)
	defer signal.Stop(urgent)
	check.OK(t, unix.Kill(unix.Getpid(), unix.SIGURG))
	<-urgent
}
