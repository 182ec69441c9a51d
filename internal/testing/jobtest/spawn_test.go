package jobtest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
)

func command(procs int, role string, args ...string) comm.Command {
	words := jobtest.Program(role, args...)
	return comm.Command{Path: words[0], Args: words[1:], Procs: procs, Hints: info.New()}
}

func spawn(c *comm.Comm, cmd comm.Command) *comm.Comm {
	return check.Must(c.Spawn(context.Background(), cmd, 0))
}

func init() {
	roles["parent"] = func(t testing.TB, world *comm.Comm, _ []string) {
		check.Equal(t, comm.Parent(), nil)
		some := check.Must(world.Split(min(world.Size()-1-world.Rank(), 2)/2, 0)) // the last two
		if world.Rank() < world.Size()-2 {
			return
		}
		var cmd comm.Command // only the root's counts
		if some.Rank() == some.Size()-1 {
			cmd = command(3, "child")
		}
		everything(t, some, check.Must(some.Spawn(context.Background(), cmd, some.Size()-1)), true)
	}
	roles["child"] = func(t testing.TB, world *comm.Comm, _ []string) {
		check.Equal(t, comm.Parent() == comm.Parent(), true) //nolint:staticcheck // the same handle each time
		everything(t, world, comm.Parent(), false)
		check.Equal(t, comm.Parent(), nil)
	}

	roles["commands"] = func(t testing.TB, world *comm.Comm, args []string) {
		a, b := command(2, "describe", "two words", ""), command(1, "describe")
		a.Env = []string{"COLOUR=a=b c"}
		check.OK(t, errors.Join(b.Hints.Set("wdir", "/"), b.Hints.Set("path", filepath.Dir(b.Path)), os.Chdir(args[0]), os.Setenv("COLOUR", "red")))
		b.Path = filepath.Base(b.Path)
		children := check.Must(world.SpawnMultiple(context.Background(), []comm.Command{a, b}, 0))
		check.Equal(t, check.Must(collectives.AllgatherValue(children, "")), []string{
			`0 of 3: 0 ["two words" ""] a=b c ` + args[0], `1 of 3: 0 ["two words" ""] a=b c ` + args[0], "2 of 3: 1 [] red /",
		})
		one := spawn(world, command(1, "cpus"))
		check.Equal(t, check.Must(collectives.AllgatherValue(one, ""))[0], args[1])
	}
	roles["describe"] = func(_ testing.TB, world *comm.Comm, args []string) {
		check.Must(collectives.AllgatherValue(comm.Parent(),
			fmt.Sprintf("%d of %d: %d %q %s %s", world.Rank(), world.Size(), comm.AppNum(), args, os.Getenv("COLOUR"), check.Must(os.Getwd()))))
	}
	roles["cpus"] = func(testing.TB, *comm.Comm, []string) {
		check.Must(collectives.AllgatherValue(comm.Parent(), check.Must(affinity.Mask()).String()))
	}

	roles["failures"] = func(t testing.TB, world *comm.Comm, _ []string) {
		ctx := context.Background()
		failing := func(says string, want []bool, cmds ...comm.Command) {
			_, err := world.SpawnMultiple(ctx, cmds, 1)
			check.Is(t, err, comm.ErrSpawn, says)
			failure, _ := errors.AsType[*comm.SpawnError](err)
			var got []bool
			for _, err := range failure.Errs {
				got = append(got, errors.Is(err, comm.ErrSpawn))
			}
			check.Equal(t, got, want)
		}
		failing("no-such-program", []bool{false, true, true}, command(1, "idle"), comm.Command{Path: "no-such-program", Procs: 2})
		failing("without calling Init", []bool{true}, comm.Command{Path: "true", Procs: 1})
		failing("code 3", []bool{true, true}, comm.Command{Path: "sh", Args: []string{"-c", "exit 3"}, Procs: 2})
		for _, bad := range []comm.Command{{Procs: 1}, {Path: "true", Procs: -1}, {Path: "true", Procs: 1025}, {Path: "true", Procs: 1, Env: []string{"A"}}} {
			check.Is(t, check.Err(world.Spawn(ctx, bad, 1)), comm.ErrArg)
		}
		check.Is(t, check.Err(world.Spawn(ctx, command(1, "idle"), 2)), comm.ErrRoot)
		short, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		check.Is(t, check.Err(world.Spawn(short, comm.Command{Path: "sleep", Args: []string{"1000"}, Procs: 1}, 0)), context.DeadlineExceeded)
		check.Is(t, check.Err(spawn(world, command(1, "disconnect")).Spawn(ctx, command(1, "idle"), 0)), comm.ErrComm)
	}

	roles["disconnect"] = func(testing.TB, *comm.Comm, []string) { _ = comm.Parent().Disconnect() }

	// Each generation spawns the next, says its process id, and reports signals until it is ended.
	roles["idle"] = func(t testing.TB, world *comm.Comm, args []string) {
		signals := make(chan os.Signal, 4)
		signal.Notify(signals, syscall.SIGUSR1)
		if len(args) > 0 {
			spawn(world, command(1, "idle", args[1:]...))
		}
		fmt.Println(os.Getpid())
		go func() {
			for range signals {
				fmt.Println("signal")
			}
		}()
		if comm.Parent() != nil {
			time.Sleep(time.Hour)
		}
		if n, _ := os.Stdin.Read([]byte{0}); n > 0 {
			comm.Abort(5)
		}
	}
}

func count(dir string) int { return len(check.Must(os.ReadDir(dir))) }

func TestSpawnedRanksTakePartInEverything(t *testing.T) {
	for ranks, want := range map[int]string{0: "4 false\n", 3: "5 false\n"} {
		stdout, stderr := start(t, nil, ranks, "parent").End(0)
		check.Equal(t, stdout+stderr, want)
	}
}

func TestChildrenGetTheirCommandsAndAllTheCPUs(t *testing.T) {
	start(t, nil, 2, "commands", t.TempDir(), check.Must(affinity.Current()).CPUs().String()).End(0)
}

func TestAFailedSpawnFailsOnEveryRank(t *testing.T) { start(t, nil, 2, "failures").End(0) }

func TestSpawnedJobsGetSignalsAndEndWithTheirSpawner(t *testing.T) {
	for name, test := range map[string]struct {
		ranks, code int
		end         func(*jobtest.Job) error
	}{
		"success":       {1, 0, func(j *jobtest.Job) error { return j.Stdin.Close() }},
		"failure":       {1, 5, func(j *jobtest.Job) error { return check.Err(fmt.Fprintln(j.Stdin)) }},
		"kill":          {1, -1, func(j *jobtest.Job) error { return j.Process.Kill() }},
		"success alone": {0, 0, func(j *jobtest.Job) error { return j.Stdin.Close() }},
		"kill alone":    {0, -1, func(j *jobtest.Job) error { return j.Process.Kill() }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := start(t, nil, test.ranks, "idle", "child", "grandchild")
			pids := []string{job.Line(), job.Line(), job.Line()}
			if test.ranks > 0 {
				check.OK(t, job.Process.Signal(syscall.SIGUSR1))
				check.Equal(t, job.Line()+job.Line()+job.Line(), "signalsignalsignal")
			}
			check.OK(t, test.end(job))
			rest, _ := job.End(test.code)
			check.Equal(t, rest, "")
			for _, pid := range pids { // the test's own timeout ends this if one lives on
				for stat := []byte("?"); len(stat) > 0 && !strings.Contains(string(stat), ") Z "); time.Sleep(time.Millisecond) {
					stat, _ = os.ReadFile("/proc/" + pid + "/stat")
				}
			}
		})
	}
}
