package commtest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
)

var scenario = flag.String("scenario", "", "the case that TestScenario plays")

// ring passes each rank's number to the next.
func ring(t *testing.T, world *comm.Comm) {
	rank, size := world.Rank(), world.Size()
	got, previous := []int{-1}, (rank+size-1)%size
	if _, err := comm.Sendrecv(world, []int{rank}, (rank+1)%size, 0, got, previous, 0); err != nil || got[0] != previous {
		t.Fatalf("got %v, %v; want %d", got, err, previous)
	}
}

func TestOddNames(t *testing.T) {
	for _, name := range []string{"a", "a", "b/c", "", "two words", `[(|*\$`, "é\x00\n", "d//", "-x=y"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			commtest.Run(t, 2, ring)
		})
	}
}

func TestNameThatExtendsASiblings(t *testing.T) {
	for _, name := range []string{"a/before", "a", "a/after"} {
		t.Run(name, func(t *testing.T) { commtest.Run(t, 2, ring) })
	}
}

func TestRunAtTwoLevels(t *testing.T) {
	t.Run("before", func(t *testing.T) { commtest.Run(t, 2, ring) })
	commtest.Run(t, 3, ring)
	t.Run("after", func(t *testing.T) { commtest.Run(t, 1, ring) })
}

func TestSetenvAndChdirReachRanks(t *testing.T) {
	if os.Getenv("SHMPI_RANK") == "" {
		t.Setenv("FROM_PARENT", "yes")
	}
	t.Chdir("..")
	commtest.Run(t, 2, func(t *testing.T, _ *comm.Comm) {
		if _, err := os.Stat("commtest"); err != nil || os.Getenv("FROM_PARENT") != "yes" {
			t.Errorf("FROM_PARENT=%q; %v", os.Getenv("FROM_PARENT"), err)
		}
	})
}

// TestScenario is run by TestOutcomes, because most of its cases fail.
func TestScenario(t *testing.T) {
	if *scenario == "" {
		t.Skip("run by TestOutcomes")
	}
	if *scenario == "stall" || *scenario == "slow" || *scenario == "busy" {
		launch.StallPatience = 100 * time.Millisecond
	}
	if *scenario == "unreached" && os.Getenv("SHMPI_RANK") == "1" {
		return
	}
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		if mishap := mishaps[*scenario]; mishap != nil {
			if world.Rank() == 1 {
				mishap(t)
			} else if _, err := comm.Recv(world, []int{0}, 1, 0); err != nil {
				t.Fatal(err)
			}
			return
		}
		switch *scenario {
		case "pass":
			ring(t, world)
			t.Log("logged")
			fmt.Print("printed")
		case "stall":
			_, err := comm.Recv(world, []int{0}, min(world.Rank(), 1)^1, 4)
			t.Error(err)
		case "slow":
			if world.Rank() == 0 {
				time.Sleep(4 * launch.StallPatience)
			}
			ring(t, world)
		case "busy":
			receive := comm.Irecv(world, []int{0}, world.Rank(), 4)
			go func() {
				for start := time.Now(); time.Since(start) < 4*launch.StallPatience; {
					runtime.Gosched()
				}
				receive.Cancel()
			}()
			_, _ = receive.Wait()
		case "skip":
			t.Skip("no such hardware")
		case "finalize":
			if err := comm.Finalize(); err != nil {
				t.Error(err)
			}
		case "exit":
			os.Exit(0)
		case "subtest":
			t.Run("inner", func(t *testing.T) { t.Parallel(); ring(t, world) })
		case "nested":
			t.Run("inner", func(t *testing.T) { commtest.Run(t, 1, ring) })
		}
	})
	fmt.Println("after Run")
	if *scenario == "twice" {
		commtest.Run(t, 1, ring)
	}
}

// mishaps befall rank 1 while the others wait for it.
var mishaps = map[string]func(*testing.T){
	"error": func(t *testing.T) { t.Error("wrong sum") },
	"fatal": func(t *testing.T) { t.Fatal("wrong sum") },
	"panic": func(*testing.T) { panic("boom") },
	"abort": func(*testing.T) { comm.Abort(7) },
}

func BenchmarkParentOnly(b *testing.B) {
	for b.Loop() {
		fmt.Println("benchmark ran")
	}
}

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		scenario string
		passes   bool
		want     map[string]int // how often each pattern shows
		flags    []string
	}{
		{"pass", true, map[string]int{`\[\d\] .*logged`: 6, `\[\d\] printed`: 6, "after Run": 2, "benchmark ran": 2, "SKIP": 0},
			[]string{"-test.count", "2", "-test.bench=.", "-test.benchtime=1x", "-test.timeout=1m", "--", "positional"}},
		{"skip", true, map[string]int{"--- SKIP: TestScenario": 1, "no such hardware": 3, "after Run": 0}, nil},
		{"finalize", true, map[string]int{"after Run": 1}, nil},
		{"exit", true, map[string]int{"after Run": 1}, []string{"-test.paniconexit0"}},
		{"subtest", true, map[string]int{"after Run": 1}, nil},
		{"error", false, map[string]int{`\[1\] .*wrong sum`: 1, "commtest: rank 1: ": 1}, nil},
		{"fatal", false, map[string]int{`\[1\] .*wrong sum`: 1, "commtest: rank 1: ": 1}, nil},
		{"panic", false, map[string]int{`\[1\] panic: boom`: 1, "commtest: rank 1: ": 1}, nil},
		{"abort", false, map[string]int{"commtest: rank 1: ": 1}, nil},
		{"stall", false, map[string]int{
			`ranks 1-2: Recv from rank 0, tag 4, on the world, at commtest_test.go:\d+`: 1,
			"rank 0 waits for rank 1, which waits for rank 0":                           1, "commtest: the ranks have stalled": 1,
		}, nil},
		{"slow", true, map[string]int{"after Run": 1, "nothing has moved": 0}, nil},
		{"busy", true, map[string]int{"after Run": 1, "nothing has moved": 0}, nil},
		{"twice", false, map[string]int{"called twice": 1}, nil},
		{"nested", false, map[string]int{"commtest: rank": 1, "after Run": 0}, nil},
		{"unreached", false, map[string]int{"rank 1 never reached": 1}, nil},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command(os.Args[0], append([]string{"-test.v", "-test.run=^TestScenario$", "-scenario", c.scenario}, c.flags...)...)
			cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
			out, err := cmd.CombinedOutput()
			if (err == nil) != c.passes {
				t.Errorf("the test ended with %v", err)
			}
			for pattern, want := range c.want {
				if got := len(regexp.MustCompile(pattern).FindAll(out, -1)); got != want {
					t.Errorf("%q shows %d times, want %d", pattern, got, want)
				}
			}
			if t.Failed() {
				t.Log(strings.TrimSpace(string(out)))
			}
		})
	}
}

func TestTempDirIsOneForAllRanks(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		dir := commtest.TempDir(t, world)
		check.OK(t, os.WriteFile(filepath.Join(dir, strconv.Itoa(world.Rank())), nil, 0o600))
		another := commtest.TempDir(t, world)
		check.Equal(t, []int{len(check.Must(os.ReadDir(dir))), len(check.Must(os.ReadDir(another)))}, []int{3, 0})
	})
}

func TestRunWorksUnderTheFlagsOfOtherModes(t *testing.T) {
	out, err := exec.Command(check.Must(os.Executable()), "-test.run=^TestRunAtTwoLevels$",
		"-test.fuzztime=1s", "-test.fuzzminimizetime=1x", "-test.benchtime=1x", "-test.shuffle=on", "-test.cpu=1").CombinedOutput()
	if err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
