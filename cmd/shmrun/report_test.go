package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func sampleCommand(t *testing.T, sample string, ranks int, options ...string) *exec.Cmd {
	options = append(options, "-n", strconv.Itoa(ranks), must(os.Executable()), sampleFlag, sample)
	return exec.CommandContext(t.Context(), "shmrun", options...)
}

// wantPhrases looks for each phrase. In one, HERE stands for a line of the samples.
func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(phrase), "HERE", `\S*report_programs_test.go:\d+`)).MatchString(text) {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}

// A reportedJob is a job whose stderr is read as it comes.
type reportedJob struct {
	cmd    *exec.Cmd
	stdin  io.Closer
	stderr *bufio.Reader
}

func impatient(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(os.Environ(), "TEST_STALL_PATIENCE=200ms")
	return cmd
}

func startReported(t *testing.T, cmd *exec.Cmd) *reportedJob {
	j := &reportedJob{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StderrPipe()))}
	check.OK(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	return j
}

// readThrough returns the lines up to one that has the phrase.
func (j *reportedJob) readThrough(t *testing.T, phrase string) (text string) {
	t.Helper()
	for {
		line, err := j.stderr.ReadString('\n')
		if text += line; strings.Contains(line, phrase) {
			return text
		} else if err != nil {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestMistakesThatStall(t *testing.T) {
	const pair = "The cycle: rank 0 waits for rank 1, which waits for rank 0.\n"
	for _, c := range []struct {
		sample string
		ranks  int
		want   []string
	}{
		{"receive-first", 2, []string{
			"  rank 0: Recv from rank 1, tag 0, on the world, at HERE\n  rank 1: Recv from rank 0, tag 0, on the world, at HERE\n",
			pair + "Each receives before it sends. Let one send first, or use Sendrecv.",
		}},
		{"send-first", 2, []string{"rank 1: Send to rank 0, tag 0, on the world, at HERE\n", pair + "Each sends before it receives"}},
		{"wrong-tag", 2, []string{
			"rank 1: Recv from rank 0, tag 8, on the world, at HERE\n        only the tag differs in an unreceived message of 3 float64 from rank 0, tag 7,",
			pair + "A receive takes a message only if",
		}},
		{"skip", 4, []string{
			"ranks 0-1,3: AllreduceOne on the world, at HERE\n        still to come: rank 2\n  rank 2: Recv from rank 0",
			"rank 0 waits for rank 2, which waits for rank 0.\nEvery rank of a communicator must call its collectives",
		}},
		{"split", 4, []string{
			"rank 0: WaitAll for Irecv from rank 2 (1 in the communicator), tag 1, on communicator 1, at HERE\n",
			"has started Irecv from any rank, any tag, on the world\n",
			"rank 1: Bcast with its root at rank 3 (1 in the communicator), on communicator 2, at HERE\n        still to come: rank 3\n",
			"ranks 2-3: Dup on the world, at HERE\n        still to come: ranks 0-1\n",
			"Communicator 1 has ranks 0,2.\nCommunicator 2 has ranks 1,3.\n",
		}},
	} {
		t.Run(c.sample, func(t *testing.T) {
			t.Parallel()
			j := startReported(t, impatient(sampleCommand(t, c.sample, c.ranks)))
			wantPhrases(t, j.readThrough(t, "The cycle")+j.readThrough(t, "."), c.want...)
		})
	}
}

func TestMistakesThatFail(t *testing.T) {
	for sample, want := range map[string][]string{
		"wrong-tag-and-return": {"rank 1: Recv from rank 0, tag 8: ", "it sent 3 float64 with tag 7, which nothing has received"},
		"skip-and-return":      {"rank 0: Barrier: rank 1 has left the job"},
		"lengths":              {"Allreduce of 3 float64", "Allreduce of 4 float64", "rank 0", "rank 1"},
	} {
		out, err := sampleCommand(t, sample, 2).CombinedOutput()
		if wantPhrases(t, string(out), want...); err == nil {
			t.Errorf("%s succeeded", sample)
		}
	}
}

func TestTimeoutReportsAndEnds(t *testing.T) {
	t.Parallel()
	cmd := sampleCommand(t, "receive-first", 2, "--timeout", "0.3")
	out, _ := cmd.CombinedOutput()
	wantPhrases(t, string(out), "The ranks after 300ms:\n  rank", "\nshmrun: timed out after 300ms\n")
	check.Equal(t, cmd.ProcessState.ExitCode(), 124)
}

func TestReportOfRanksThatDoNotWait(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a rank that does not answer")
	}
	t.Parallel()
	want := []string{
		"  rank 0: Recv from rank 1", "  rank 1: not yet in Init\n", "  rank 2: exited\n", "  rank 3: past Finalize\n",
		"  rank 4: no answer", "  ranks 5-6: busy inside a call", "  rank 7: outside any call\n",
	}
	// A loaded machine needs longer to get every rank to its place.
	var out string
	for _, timeout := range []string{"0.5", "10"} {
		report, _ := impatient(sampleCommand(t, "every-state", 8, "--timeout", timeout)).CombinedOutput()
		if out = string(report); !slices.ContainsFunc(want, func(phrase string) bool { return !strings.Contains(out, phrase) }) {
			break
		}
	}
	if wantPhrases(t, out, want...); strings.Contains(out, "nothing has moved") || strings.Contains(out, "cycle") {
		t.Errorf("the job is not at a standstill, but the report is:\n%s", out)
	}
}

func TestJobGoesOnAfterStallAndQuit(t *testing.T) {
	t.Parallel()
	j := startReported(t, impatient(sampleCommand(t, "rescued", 2)))
	const waits = "  rank 0: WaitContext for Irecv from rank 1, tag 0, on the world, at HERE\n"
	wantPhrases(t, j.readThrough(t, "Sendrecv"), "Every rank has waited for 200ms, and nothing has moved:\n"+waits)
	time.Sleep(500 * time.Millisecond) // time for a second report, which must not come
	check.OK(t, j.cmd.Process.Signal(syscall.SIGQUIT))
	check.Equal(t, j.readThrough(t, "\n"), "The ranks at SIGQUIT:\n")
	wantPhrases(t, j.readThrough(t, "The goroutines of rank 1:"), waits, "The goroutines of rank 0:\n\ngoroutine ", "io.ReadAll")
	check.OK(t, j.stdin.Close())
	wantPhrases(t, string(must(io.ReadAll(j.stderr))), ".recv(")
	check.OK(t, j.cmd.Wait())
}
