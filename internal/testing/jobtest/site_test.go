package jobtest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

func init() {
	// Each rank asks for blocks of that many bytes, and touches them, until it is refused. It prints how many MiB it got.
	roles["glutton"] = func(t testing.TB, world *comm.Comm, args []string) {
		size, total := check.Must(strconv.Atoi(args[0])), 0
		for check.OK(t, collectives.Barrier(world)); ; total += size {
			block, err := comm.Alloc[byte](size)
			if err != nil {
				check.Is(t, err, comm.ErrNoMemory)
				break
			}
			clear(block)
		}
		if all := check.Must(collectives.AllreduceOne(world, total, collectives.Sum)); world.Rank() == 0 {
			fmt.Println(all >> 20)
		}
	}
	roles["without pidfds"] = func(t testing.TB, _ *comm.Comm, args []string) {
		check.Refuse(t, unix.ENOSYS, unix.SYS_PIDFD_OPEN)
		check.OK(t, syscall.Exec(args[0], args, os.Environ()))
	}
	roles["cloner"] = func(t testing.TB, world *comm.Comm, args []string) {
		cmd := command(1, "disconnect")
		cmd.Path = args[0]
		check.OK(t, spawn(world, cmd).Disconnect())
	}
	// The manager spawns bound workers one at a time, and prints their CPUs.
	roles["manager"] = func(t testing.TB, world *comm.Comm, args []string) {
		for range 2 {
			cmd := command(1, "worker")
			check.OK(t, errors.Join(cmd.Hints.Set("bind_to", "core"), cmd.Hints.Set("host", args[0])))
			cpus, _, err := comm.RecvValue[string](spawn(world, cmd), 0, 0)
			check.OK(t, err)
			fmt.Println(cpus)
		}
	}
	roles["worker"] = func(t testing.TB, _ *comm.Comm, _ []string) {
		check.OK(t, comm.SendValue(comm.Parent(), check.Must(affinity.Mask()).String(), 0, 0))
		_, _ = comm.Recv(comm.Parent(), []int{}, 0, 0)
	}
	// The service leaves its worker idle, and then waits for it in vain until its input ends.
	roles["service"] = func(_ testing.TB, world *comm.Comm, _ []string) {
		launch.StallPatience = 400 * time.Millisecond
		worker := spawn(world, command(1, "worker"))
		time.Sleep(5 * launch.StallPatience)
		fmt.Fprintln(os.Stderr, "deadlock")
		go func() {
			_, _ = os.Stdin.Read([]byte{0})
			worker.Revoke()
		}()
		_, _ = comm.Recv(worker, []int{}, 0, 1)
	}
}

// inShell runs a command after some words of sh.
func inShell(t *testing.T, script string, command ...string) *jobtest.Job {
	return jobtest.Start(t, exec.Command("sh", slices.Concat([]string{"-c", script + `; exec "$@"`, "sh"}, command)...))
}

func gluttons(size int) []string {
	return append([]string{jobtest.Shmrun(), "-n", "2"}, jobtest.Program("glutton", strconv.Itoa(size))...)
}

// memoryGroup returns the folder of a group with no limit, inside a new one that has a limit and no swap.
func memoryGroup(t *testing.T, limit int) string {
	outer, files := "", []string{"memory.max", "memory.swap.max"}
	for line := range strings.Lines(string(check.Must(os.ReadFile("/proc/self/cgroup")))) {
		if _, own, v1 := strings.Cut(strings.TrimSpace(line), ":memory:"); v1 {
			outer, files = "/sys/fs/cgroup/memory"+own, []string{"memory.limit_in_bytes", "memory.memsw.limit_in_bytes"}
			break
		} else if own, v2 := strings.CutPrefix(strings.TrimSpace(line), "0::"); v2 {
			outer = "/sys/fs/cgroup" + own
		}
	}
	outer = filepath.Join(outer, fmt.Sprint("shmpi-test-", os.Getpid()))
	for _, dir := range []string{outer, outer + "/inner"} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Skipf("needs to make a memory cgroup: %v", err)
		}
		t.Cleanup(func() { _ = os.Remove(dir) })
	}
	write := func(name string, n int) error {
		file, err := os.OpenFile(outer+"/"+name, os.O_WRONLY, 0)
		if err == nil {
			err = errors.Join(check.Err(file.WriteString(strconv.Itoa(n))), file.Close())
		}
		return err
	}
	if err := write(files[0], limit); err != nil {
		t.Skipf("needs to limit a memory cgroup: %v", err)
	}
	_ = write(files[1], map[bool]int{true: limit}[files[1] != "memory.swap.max"]) // absent where there is no swap
	return outer + "/inner"
}

func TestAllocIsRefusedBeforeACgroupRunsOut(t *testing.T) {
	if check.Race() {
		t.Skip("the detector's own memory is past any guard")
	}
	group := memoryGroup(t, 192<<20)
	for _, size := range []int{4 << 10, 1 << 20, 48 << 20} {
		stdout, _ := inShell(t, "echo $$ >"+group+"/cgroup.procs", gluttons(size)...).End(0)
		if got := check.Must(strconv.Atoi(strings.TrimSpace(stdout))); got < 48 {
			t.Errorf("blocks of %d bytes came to only %d MiB", size, got)
		}
	}
}

func TestUnderALimitOnTheSizeOfFiles(t *testing.T) {
	stdout, _ := inShell(t, "ulimit -f 131072", gluttons(1<<20)...).End(0) // in blocks of 512 bytes
	if got := check.Must(strconv.Atoi(strings.TrimSpace(stdout))); got < 56 || got > 128 {
		t.Errorf("%d MiB were granted of 64", got)
	}
	_, stderr := inShell(t, "ulimit -f 16", gluttons(1)...).End(1)
	wantPhrases(t, stderr, "more than ulimit -f allows")
}

func TestOnAKernelWithoutPidfds(t *testing.T) {
	start(t, nil, 0, "without pidfds", append([]string{jobtest.Shmrun(), "-n", "3"}, jobtest.Program("first call")...)...).End(0)
	start(t, nil, 0, "without pidfds", jobtest.Shmrun(), "-n", "2", "sh", "-c", "exit 7").End(7)
}

func TestALauncherThatWeCannotHearIsRefused(t *testing.T) {
	for variables, want := range map[string]string{
		"PMIX_RANK=0 OMPI_COMM_WORLD_SIZE=2":      "Open MPI's mpirun",
		"PMIX_RANK=1":                             "a PMIx launcher",
		"SLURM_STEP_NUM_TASKS=4":                  "srun --mpi=pmi2",
		"PMI_SIZE=2 PMI_PORT=here:1":              "-pmi-port",
		"PMIX_RANK=0 OMPI_COMM_WORLD_SIZE=1":      "",
		"SLURM_NTASKS=4 SLURM_PROCID=0":           "",
		"SLURM_STEP_NUM_TASKS=4 SHMPI_ALONE=1":    "",
		"OMPI_COMM_WORLD_SIZE=2 SHMPI_RANK=1":     "",
		"SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1": "",
	} {
		_, stderr := inShell(t, "export "+variables, jobtest.Program("first call")...).End(min(len(want), 1))
		wantPhrases(t, stderr, want)
	}
}

func TestAProgramSpawnsItselfThroughProc(t *testing.T) {
	for _, path := range []string{"/proc/self/exe", "/proc/thread-self/exe"} {
		start(t, nil, 0, "cloner", path).End(0)
		start(t, nil, 1, "cloner", path).End(0)
	}
}

func TestWorkersSpawnedOneAtATimeGetCoresOfTheirOwn(t *testing.T) {
	if len(check.Must(affinity.Current()).Domains(affinity.Core)) < 2 {
		t.Skip("needs two cores")
	}
	onOneHostAndOnTwo(t, func(t *testing.T, hosts []*nettest.Host) {
		near, far := (*nettest.Host)(nil), "localhost"
		if hosts != nil {
			near, far = hosts[0], hosts[1].IP
			t.Setenv("SHMPI_SSH", nettest.Login(t, hosts))
		}
		for ranks := range 2 {
			job := start(t, near, ranks, "manager", far)
			if first, second := job.Line(), job.Line(); first == second {
				t.Errorf("both workers have CPUs %s", first)
			}
			job.End(0)
		}
	})
}

func TestAnIdlePoolIsNoStallButADeadlockWithItIs(t *testing.T) {
	t.Parallel()
	job := inShell(t, "exec 2>&1", jobtest.Program("service")...)
	check.Equal(t, job.Line(), "deadlock")
	wantPhrases(t, job.Line(), "nothing has moved")
	check.OK(t, job.Stdin.Close())
	job.End(0)
}
