package jobtest_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/colltest"
	"github.com/shmpi/shmpi/internal/testing/jobtest"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

func init() {
	// The census has rank 0 print how many ranks share each one's host, and whether it uses TCP.
	roles["census"] = func(t testing.TB, world *comm.Comm, _ []string) {
		colltest.Check(t, world, 3)
		check.Equal(t, os.Getenv("PMI_FD"), "")
		host := check.Must(world.SplitType(comm.Shared, 0, nil))
		if sizes := check.Must(collectives.GatherValue(world, host.Size(), 0)); sizes != nil {
			fmt.Println(sizes, usesTCP())
		}
	}
	roles["abort"] = func(_ testing.TB, world *comm.Comm, _ []string) {
		if world.Rank() == 1 {
			comm.Abort(42)
		}
		_, _ = comm.Recv(world, []int{}, comm.AnySource, 0)
	}
}

func TestUnderHydra(t *testing.T) {
	hydra := nettest.Need(t, "mpiexec.hydra")
	local := func(role string) *jobtest.Job {
		return jobtest.Start(t, exec.Command(hydra, append([]string{"-launcher", "fork", "-iface", "lo", "-n", "3"}, jobtest.Program(role)...)...))
	}
	stdout, _ := local("census").End(0)
	check.Equal(t, stdout, "[3 3 3] false\n")
	if _, stderr := local("abort").End(42); !strings.Contains(stderr, "rank 1: called Abort(42)") {
		t.Error("the cause is missing")
	}
}

func TestUnderHydraOnTwoHosts(t *testing.T) {
	hydra, hosts := nettest.Need(t, "mpiexec.hydra"), nettest.Hosts(t, 2)
	options := []string{"-launcher-exec", nettest.SSH(t, hosts), "-iface", "wire", "-hosts", hosts[0].IP + "," + hosts[1].IP, "-n", "5"}
	stdout, _ := jobtest.Start(t, hosts[0].Command(hydra, slices.Concat(options, jobtest.Program("census"))...)).End(0)
	check.Equal(t, stdout, "[3 2 3 2 3] true\n")
}
