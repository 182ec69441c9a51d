package jobtest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commio"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
)

func hinted(cmd comm.Command, pairs ...string) comm.Command {
	for pair := range slices.Chunk(pairs, 2) {
		_ = cmd.Hints.Set(pair[0], pair[1])
	}
	return cmd
}

func wantExit(t testing.TB, job *comm.Job, want comm.ExitError) {
	exit, _ := errors.AsType[*comm.ExitError](job.Wait(context.Background()))
	check.Equal(t, exit, &want)
}

// control has every parent wait for jobs that end in each way, which the last one signals.
func control(t testing.TB, parents *comm.Comm, host string) {
	ctx, last := context.Background(), parents.Rank() == parents.Size()-1
	startJob := func(args ...string) *comm.Job {
		children := spawn(parents, hinted(command(2, "ending", args...), "quiet", " True", "host", host))
		check.OK(t, children.Disconnect())
		return children.Job()
	}
	check.Equal(t, parents.Job(), nil)
	check.Is(t, parents.Job().Wait(ctx), comm.ErrArg)
	wantExit(t, startJob("exit"), comm.ExitError{Rank: 1, Code: 3, Stderr: []byte("last words\n")})

	job := startJob("wait")
	short, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	check.Is(t, job.Wait(short), context.DeadlineExceeded)
	var none context.Context
	check.Is(t, job.Wait(none), comm.ErrArg)
	check.Is(t, job.Signal(nil), comm.ErrArg)
	if check.OK(t, collectives.Barrier(parents)); last {
		check.OK(t, job.Signal(syscall.SIGQUIT)) // which shmrun itself never passes on
	}
	check.OK(t, errors.Join(job.Wait(ctx), job.Wait(short)))
	check.Is(t, job.Signal(os.Kill), os.ErrProcessDone)

	if job = startJob("half"); last {
		check.OK(t, job.Signal(syscall.SIGTERM))
	}
	wantExit(t, job, comm.ExitError{Rank: 1, Code: 143, Signal: syscall.SIGTERM})
	check.OK(t, collectives.Barrier(parents))
}

func init() {
	roles["ending"] = func(t testing.TB, world *comm.Comm, args []string) {
		caught := make(chan os.Signal, 1)
		if signal.Notify(caught, syscall.SIGQUIT, syscall.SIGUSR1); world.Rank() == 0 {
			signal.Notify(caught, syscall.SIGTERM)
		}
		check.OK(t, comm.Parent().Disconnect())
		if args[0] != "exit" {
			if sig := <-caught; args[0] == "tell" {
				fmt.Println(sig)
			}
		} else if world.Rank() == 1 {
			fmt.Fprintln(os.Stderr, "last words")
			os.Exit(3)
		}
	}
	roles["controller"] = func(t testing.TB, world *comm.Comm, args []string) {
		control(t, world, args[0])
		for _, hint := range []string{"quiet", "signals"} {
			check.Is(t, check.Err(world.Spawn(context.Background(), hinted(command(1, "idle"), hint, "perhaps"), 0)), comm.ErrArg, hint)
		}
	}
	// The parents are two jobs, so one of them goes through the root.
	roles["two jobs"] = func(t testing.TB, world *comm.Comm, _ []string) {
		other := comm.Parent()
		if other == nil {
			other = spawn(world, command(1, "two jobs"))
		}
		control(t, check.Must(other.Merge(comm.Parent() != nil)), "")
	}
	roles["outliving"] = func(t testing.TB, world *comm.Comm, _ []string) {
		children := spawn(world, hinted(command(1, "ending", "tell"), "signals", "none"))
		caught := make(chan os.Signal, 1)
		signal.Notify(caught, syscall.SIGUSR1)
		if check.OK(t, children.Disconnect()); world.Rank() == 0 {
			fmt.Println("ready")
			return
		}
		fmt.Println("ready")
		<-caught
		check.OK(t, errors.Join(comm.Finalize(), children.Job().Signal(syscall.SIGQUIT), children.Job().Wait(context.Background())))
	}

	roles["patient"] = func(t testing.TB, world *comm.Comm, _ []string) {
		launch.StallPatience = 400 * time.Millisecond
		if comm.Parent() == nil {
			check.OK(t, spawn(world, command(1, "patient")).Job().Wait(context.Background()))
			return
		}
		check.OK(t, comm.Finalize())
		for start := time.Now(); time.Since(start) < 3*launch.StallPatience; {
		}
	}

	// A parent and its child share a mutex, until the child is killed while it holds that.
	roles["locker"] = func(t testing.TB, world *comm.Comm, _ []string) {
		other, isChild := comm.Parent(), comm.Parent() != nil
		if !isChild {
			other = spawn(world, hinted(command(2, "locker"), "quiet", "true"))
		}
		all := check.Must(other.Merge(isChild))
		window := check.Must(comm.NewWindow[struct {
			comm.Mutex
			count int
		}](all, 1))
		shared := &window.All()[0]
		for range 20 {
			check.OK(t, shared.Lock())
			seen := shared.count
			time.Sleep(2 * time.Millisecond)
			shared.count = seen + 1
			shared.Unlock()
		}
		if check.OK(t, window.Fence()); all.Rank() == 2 {
			check.OK(t, shared.Lock())
		}
		if check.OK(t, window.Fence()); isChild {
			time.Sleep(time.Hour)
		}
		time.AfterFunc(20*time.Millisecond, func() { _ = other.Job().Signal(os.Kill) })
		check.Is(t, shared.Lock(), comm.ErrPeerGone, "rank 1 of another job")
		check.Equal(t, shared.count, 60)
		shared.Unlock()
	}

	// The children write a file again and again, until one of them is killed.
	roles["writer"] = func(t testing.TB, world *comm.Comm, args []string) {
		other, isChild := comm.Parent(), comm.Parent() != nil
		if !isChild {
			other = spawn(world, hinted(command(1, "writer", args...), "quiet", "true"))
		}
		all := check.Must(other.Merge(isChild == (args[1] == "last")))
		for version := byte(0); ; version++ {
			err := commio.WriteFile(all, args[0], bytes.Repeat([]byte{version}, 1<<16), 0o600)
			if err != nil { // so the last one that succeeded is there, whole
				check.Is(t, err, comm.ErrPeerGone)
				check.Equal(t, check.Must(os.ReadFile(args[0])), bytes.Repeat([]byte{version - 1}, 2<<16))
				return
			}
			if version == 0 && isChild {
				time.AfterFunc(rand.N(5*time.Millisecond), func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
			}
		}
	}
}

func TestEveryParentControlsASpawnedJob(t *testing.T) {
	for ranks, role := range map[int]string{0: "two jobs", 1: "two jobs", 3: "controller"} {
		stdout, stderr := start(t, nil, ranks, role, "").End(0)
		check.Equal(t, stdout+stderr, "")
	}
}

func TestAJobOnAnotherHostIsControlledAlike(t *testing.T) {
	c := newCluster(t)
	c.shmrun("--host {A},{B} -n 2", jobtest.Program("controller", c.hosts[1].IP)...).End(0)
}

func TestAJobWithNoSignalsAndNoRoot(t *testing.T) {
	job := start(t, nil, 2, "outliving")
	check.Equal(t, job.Line()+job.Line(), "readyready")
	check.OK(t, job.Process.Signal(syscall.SIGUSR1))
	stdout, _ := job.End(0)
	check.Equal(t, stdout, "quit\n")
}

func TestWaitingForAChildThatWorksAfterFinalizeIsNoStall(t *testing.T) {
	_, stderr := start(t, nil, 0, "patient").End(0)
	check.Equal(t, stderr, "")
}

func TestAMutexBetweenJobs(t *testing.T) { start(t, nil, 1, "locker").End(0) }

func TestARankThatIsKilledDuringWriteFile(t *testing.T) {
	for _, victim := range slices.Repeat([]string{"first", "last"}, 3) {
		dir := t.TempDir()
		start(t, nil, 0, "writer", filepath.Join(dir, "file"), victim).End(0)
		check.Equal(t, count(dir), 1)
	}
}
