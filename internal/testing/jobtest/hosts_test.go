package jobtest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/colltest"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

func init() {
	roles["algorithms"] = func(t testing.TB, world *comm.Comm, _ []string) {
		colltest.CheckAlgorithms(t, world, 6)
		host := check.Must(world.SplitType(comm.Shared, 0, nil))
		if sizes := check.Must(collectives.GatherValue(world, host.Size(), 0)); sizes != nil {
			fmt.Println(sizes)
		}
	}
	// Each rank prints its pid and any signal, and waits for the next rank.
	roles["ring"] = func(t testing.TB, world *comm.Comm, _ []string) {
		caught := make(chan os.Signal, 4)
		signal.Notify(caught, syscall.SIGUSR1, syscall.SIGINT)
		go func() {
			for sig := range caught {
				fmt.Println(sig)
			}
		}()
		check.OK(t, collectives.Barrier(world))
		fmt.Println(world.Rank(), os.Getpid())
		check.OK(t, check.Err(comm.Recv(world, []int{}, (world.Rank()+1)%world.Size(), 7)))
	}
	// Rank 0 spawns two ranks on each host that is named, and prints the network namespace of all.
	roles["settler"] = func(t testing.TB, world *comm.Comm, hosts []string) {
		other := comm.Parent()
		if other == nil {
			var err error
			other, err = world.SpawnMultiple(context.Background(), spawnOn(hosts, "settler"), 0)
			check.OK(t, err)
		}
		all := check.Must(other.Merge(comm.Parent() != nil))
		colltest.CheckLength(t, all, 1, colltest.Floats, 100)
		var where []int
		names := check.Must(collectives.GatherValue(all, check.Must(os.Readlink("/proc/self/ns/net")), 0))
		for _, name := range names {
			where = append(where, slices.Index(names, name))
		}
		if where != nil {
			fmt.Println(where)
		}
	}
	roles["waiting parent"] = func(_ testing.TB, world *comm.Comm, hosts []string) {
		children := check.Must(world.SpawnMultiple(context.Background(), spawnOn(hosts, "ring"), 0))
		_, _ = comm.Recv(children, []int{}, 1, 3)
	}
}

func spawnOn(hosts []string, role string) (commands []comm.Command) {
	words := jobtest.Program(role)
	for _, host := range hosts {
		hints := info.New()
		if host != "" {
			_ = hints.Set("host", host)
		}
		commands = append(commands, comm.Command{Path: words[0], Args: words[1:], Procs: 2, Hints: hints})
	}
	return commands
}

// A cluster is two hosts, A and B. Its jobs are started on A.
type cluster struct {
	t     *testing.T
	hosts []*nettest.Host
	ssh   string
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	hosts := nettest.Hosts(t, 2)
	return &cluster{t, hosts, nettest.SSH(t, hosts)}
}

func (c *cluster) expand(text string) string {
	return strings.NewReplacer("{A}", c.hosts[0].IP, "{B}", c.hosts[1].IP).Replace(text)
}

func (c *cluster) run(words ...string) *jobtest.Job {
	cmd := c.hosts[0].Command(words[0], words[1:]...)
	cmd.Env = append(os.Environ(), "SHMPI_SSH="+c.ssh)
	return jobtest.Start(c.t, cmd)
}

func (c *cluster) shmrun(options string, program ...string) *jobtest.Job {
	return c.run(slices.Concat([]string{jobtest.Shmrun()}, strings.Fields(c.expand(options)), program)...)
}

// ring returns once its four ranks, of which 2 and 3 are on B, have printed their pids.
func (c *cluster) ring() (*jobtest.Job, []int) {
	job := c.shmrun("-H {A}:2,{B}:2", jobtest.Program("ring")...)
	return job, readPids(job, 4)
}

func readPids(job *jobtest.Job, ranks int) []int {
	pids := make([]int, ranks)
	for range ranks {
		rank, pid, _ := strings.Cut(job.Line(), " ")
		pids[check.Must(strconv.Atoi(rank))] = check.Must(strconv.Atoi(pid))
	}
	return pids
}

// awaitState waits until each process is in one of these states. One that has been reaped counts as Z.
func awaitState(t *testing.T, states string, pids ...int) {
	t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for _, pid := range pids {
		for state := "?"; !strings.Contains(states, state); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d is in state %s, not %s", pid, state, states)
			}
			state = "Z"
			if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
				state = string(stat[strings.LastIndexByte(string(stat), ')')+2])
			}
		}
	}
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestEveryCollectiveOverTwoHosts(t *testing.T) {
	stdout, _ := newCluster(t).shmrun("-H {A}:2,{B}:3", jobtest.Program("algorithms")...).End(0)
	check.Equal(t, stdout, "[2 2 3 3 3]\n")
}

func TestRanksOverHosts(t *testing.T) {
	c := newCluster(t)
	for options, want := range map[string]string{"-H {B},{A} -n 5": "[3 2 3 2 3] true\n", "-H {B}:3": "[3 3 3] false\n"} {
		stdout, _ := c.shmrun(options, jobtest.Program("census")...).End(0)
		check.Equal(t, stdout, want)
	}
}

func TestWordsReachAHostAsTyped(t *testing.T) {
	const odd = "a b 'c\" $(d) `e` \\ * ~ ;\n\xff!"
	dir := filepath.Join(t.TempDir(), odd)
	check.OK(t, os.Mkdir(dir, 0o700))
	stdout, _ := newCluster(t).shmrun("-H {B}", "-x", "WORD="+odd, "--wdir", dir,
		"sh", "-c", `printf '%s|' "$@" "$WORD" "$(pwd)" "${SSH_CONNECTION%% *}"`, "sh", odd, "", "-n").End(0)
	check.Equal(t, stdout, odd+"||-n|"+odd+"|"+dir+"|192.0.2.1|")
}

func TestStreamsOverHosts(t *testing.T) {
	c := newCluster(t)
	const lines = 40
	line := strings.Repeat("x", 100_000) + "\n"
	job := c.shmrun("-l -H {B}:2,{A}", "sh", "-c", fmt.Sprintf(`cat; seq -f %%0100000g %d; echo end >&2`, lines))
	go func() {
		_, _ = job.Stdin.Write([]byte(strings.Repeat(line, lines)))
		_ = job.Stdin.Close()
	}()
	stdout, stderr := job.End(0)
	counts := map[string]int{}
	for got := range strings.Lines(stdout) {
		check.Equal(t, len(got), len("[0] "+line))
		counts[got[:5]]++
	}
	check.Equal(t, counts, map[string]int{"[0] x": lines, "[0] 0": lines, "[1] 0": lines, "[2] 0": lines})
	wantPhrases(t, stderr, "[0] end\n", "[1] end\n", "[2] end\n")

	// Output that nobody reads does not keep a signal from the ranks.
	job = c.shmrun("-H {B}", "sh", "-c", "echo $$; exec yes")
	pid := check.Must(strconv.Atoi(job.Line()))
	awaitState(t, "S", pid)
	check.OK(t, job.Process.Signal(syscall.SIGUSR1))
	awaitState(t, "Z", pid)
	job.End(128 + int(syscall.SIGUSR1))
}

func TestGoSourceIsSentToHosts(t *testing.T) {
	c, source := newCluster(t), filepath.Join(t.TempDir(), "where.go")
	check.OK(t, os.WriteFile(source, []byte(`package main; import "os"; func main() { path, _ := os.Executable(); println(path) }`), 0o600))
	_, stderr := c.shmrun("-H {A},{B}", source).End(0)
	paths := strings.Fields(strings.ReplaceAll(stderr, "(deleted)", ""))
	check.Equal(t, len(slices.Compact(paths)), 2)
	for _, path := range paths {
		check.Is(t, check.Err(os.Stat(path)), os.ErrNotExist)
	}
}

func TestFirstCauseOverHosts(t *testing.T) {
	c := newCluster(t)
	job, pids := c.ring()
	check.OK(t, syscall.Kill(pids[2], syscall.SIGKILL))
	_, stderr := job.End(137)
	wantPhrases(t, stderr, "shmrun: rank 2: killed by SIGKILL\n")

	_, stderr = c.shmrun("-H {A},{B}", jobtest.Program("abort")...).End(42)
	check.Equal(t, stderr, "shmrun: rank 1: called Abort(42)\n")

	early := func(code string) *jobtest.Job {
		return c.shmrun("-H {A},{B} -n 2", append(jobtest.Program("ring"), ":", "sh", "-c", "exit "+code)...)
	}
	_, stderr = early("3").End(3)
	check.Equal(t, stderr, "shmrun: rank 2: exited with code 3\n")
	_, stderr = early("0").End(1)
	wantPhrases(t, stderr, "rank 2 ended before Init")
}

func TestSignalsOverHosts(t *testing.T) {
	job, pids := newCluster(t).ring()
	check.OK(t, job.Process.Signal(syscall.SIGTSTP))
	awaitState(t, "T", append(pids, job.Process.Pid)...)
	for _, sig := range []syscall.Signal{syscall.SIGCONT, syscall.SIGUSR1, syscall.SIGINT} {
		check.OK(t, job.Process.Signal(sig))
		for i := 0; i < len(pids) && sig != syscall.SIGCONT; i++ {
			check.Equal(t, job.Line(), sig.String())
		}
	}
	check.OK(t, job.Process.Signal(syscall.SIGINT))
	stdout, _ := job.End(130)
	check.Equal(t, stdout, "")
	awaitState(t, "Z", pids...)
}

func TestNoRankOutlivesALauncherElsewhere(t *testing.T) {
	job, pids := newCluster(t).ring()
	check.OK(t, job.Process.Kill())
	awaitState(t, "Z", pids...)
}

func TestRecordsOverHosts(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.json")
	_, stderr := newCluster(t).shmrun("-H {A},{B} --profile", append([]string{"--trace", trace}, jobtest.Program("census")...)...).End(0)
	wantPhrases(t, stderr, "2 ranks", "SplitType")
	var timeline struct {
		TraceEvents []struct {
			Name string
			Tid  int
		}
	}
	check.OK(t, json.Unmarshal(check.Must(os.ReadFile(trace)), &timeline))
	var threads []int
	for _, e := range timeline.TraceEvents {
		if e.Name == "GatherValue" {
			threads = append(threads, e.Tid)
		}
	}
	check.Equal(t, slices.Compact(slices.Sorted(slices.Values(threads))), []int{1, 2})
}

func TestStallOverHosts(t *testing.T) {
	check.NeedLong(t, "waits out the launcher's patience")
	c := newCluster(t)
	// The report is on stderr, which has to be read as it comes.
	job := c.run(append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh", jobtest.Shmrun(), "-H", c.expand("{A}:2,{B}:2")}, jobtest.Program("ring")...)...)
	readPids(job, 4)
	readTo := func(last string) (text string) {
		for !strings.Contains(text, last) {
			text += job.Line() + "\n"
		}
		return text
	}
	wantPhrases(t, readTo("The cycle"), "nothing has moved", "rank 3: Recv from rank 0, tag 7, on the world",
		"rank 0 waits for rank 1, which waits for rank 2, which waits for rank 3, which waits for rank 0.")
	check.OK(t, job.Process.Signal(syscall.SIGQUIT))
	wantPhrases(t, readTo("The goroutines of rank 3"), "The ranks at SIGQUIT", "rank 2: Recv from rank 3")
}

func TestTimeoutWhileInitWaits(t *testing.T) {
	_, stderr := newCluster(t).shmrun("--timeout 4 -H {B},{A}", append(jobtest.Program("ring"), ":", "sleep", "1000")...).End(124)
	if !strings.Contains(stderr, "before every host had answered") { // as on a machine that is very busy
		wantPhrases(t, stderr, "rank 0: Init, waiting for the ranks of other hosts", "rank 1: not yet in Init")
	}
}

func TestLostHost(t *testing.T) {
	t.Parallel()
	t.Run("its agent dies", func(t *testing.T) {
		c := newCluster(t)
		job, pids := c.ring()
		stat := string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pids[2]))))
		agent := check.Must(strconv.Atoi(strings.Fields(stat[strings.LastIndexByte(stat, ')'):])[2]))
		check.OK(t, syscall.Kill(agent, syscall.SIGKILL))
		_, stderr := job.End(1)
		wantPhrases(t, stderr, c.expand("shmrun: ranks 2-3: lost host {B}: ssh ended"))
		awaitState(t, "Z", pids...)
	})
	t.Run("its link is cut", func(t *testing.T) {
		check.NeedLong(t, "waits out the limit on silence")
		c := newCluster(t)
		job, pids := c.ring()
		c.hosts[1].Cut(t)
		cut := time.Now()
		_, stderr := job.End(1)
		wantPhrases(t, stderr, c.expand("shmrun: ranks 2-3: lost host {B}: "))
		if awaitState(t, "Z", pids...); time.Since(cut) > 30*time.Second {
			t.Errorf("the job ended after %v", time.Since(cut))
		}
	})
}

func TestSpawnOnAnotherHost(t *testing.T) {
	c := newCluster(t)
	a, b := c.hosts[0].IP, c.hosts[1].IP
	for _, s := range []struct {
		options string // of shmrun, if it is used
		hosts   []string
		want    string
	}{
		{"", []string{b}, "[0 1 1]"},
		{"-n 2", []string{b, ""}, "[0 0 2 2 0 0]"},
		{"-H {B}", []string{""}, "[0 0 0]"},
		{"-H {B},{A}", []string{a, ""}, "[0 1 1 1 0 0]"},
	} {
		words := jobtest.Program("settler", s.hosts...)
		if s.options != "" {
			words = slices.Concat([]string{jobtest.Shmrun()}, strings.Fields(c.expand(s.options)), words)
		}
		stdout, stderr := c.run(words...).End(0)
		check.Equal(t, stdout+stderr, s.want+"\n")
	}

	_, stderr := c.run(jobtest.Program("settler", "-oProxyCommand=x")...).End(1)
	wantPhrases(t, stderr, "2 of 2 processes did not start", "is not a host name")

	job := c.run(jobtest.Program("waiting parent", b)...)
	pids := readPids(job, 2)
	check.OK(t, job.Process.Kill())
	awaitState(t, "Z", pids...)
}

func TestReportTellsJobsApart(t *testing.T) {
	c := newCluster(t)
	job := c.run(append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh", jobtest.Shmrun(), "-n", "1"}, jobtest.Program("waiting parent", c.hosts[1].IP)...)...)
	readPids(job, 2)
	// The parent may still be on its way to the call, so the question is put until it is there.
	ticks, answered := time.Tick(200*time.Millisecond), make(chan struct{})
	defer close(answered)
	go func() {
		for {
			select {
			case <-ticks:
				_ = job.Process.Signal(syscall.SIGQUIT)
			case <-answered:
				return
			}
		}
	}()
	for line := ""; !strings.Contains(line, ", tag 3, "); {
		if line = job.Line(); strings.Contains(line, ", tag 3, ") {
			wantPhrases(t, line, "rank 0: Recv from rank 1 of another job, tag 3")
		}
	}
}
