package abitest

import (
	"strings"
	"testing"
)

// The program's calls, and none of those that the library might make on their behalf.
const profile = "Send 2, Recv 2, Isend 0, Irecv 0, Wait 0, Bcast 0, Reduce 0, Allreduce 1, Barrier 0, Comm_rank 1, Pcontrol 1\n"

func TestProfiler(t *testing.T) {
	t.Parallel()
	library := compileC(t, "profiler", "-shared", "-fPIC")
	for how, arguments := range map[string][]string{
		"linked":    {compileC(t, "profiled", cSource("profiler"))},
		"preloaded": {"-x", "LD_PRELOAD=" + library, compileC(t, "profiled")},
	} {
		if output := succeed(t, job(t, 2, arguments...)...); strings.Count(output, profile) != 2 {
			t.Errorf("%s: want from both ranks %q, got:\n%s", how, profile, output)
		}
	}
}

func TestLaunchersProfileLeavesOutTheWaitInFinalize(t *testing.T) {
	t.Parallel()
	output := succeed(t, job(t, 2, "--profile", compileC(t, "hello"))...)
	if contains(t, output, "Profile of 2 ranks"); strings.Contains(output, "WaitAll") {
		t.Error(output)
	}
}
