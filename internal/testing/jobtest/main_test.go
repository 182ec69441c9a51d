package jobtest_test

import (
	"os/exec"
	"strconv"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/jobtest"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

// Each file adds the roles of its own tests.
var roles = map[string]jobtest.Role{}

func TestMain(m *testing.M) { jobtest.Main(m, roles) }

// start runs a role under shmrun on a host, or on this one if that is nil. With 0 ranks it runs alone.
func start(t *testing.T, host *nettest.Host, ranks int, role string, args ...string) *jobtest.Job {
	t.Helper()
	words := jobtest.Program(role, args...)
	if ranks > 0 {
		words = append([]string{jobtest.Shmrun(), "-n", strconv.Itoa(ranks)}, words...)
	}
	if host != nil {
		return jobtest.Start(t, host.Command(words[0], words[1:]...))
	}
	return jobtest.Start(t, exec.Command(words[0], words[1:]...))
}

func shmrun(t *testing.T, args ...string) *jobtest.Job {
	return jobtest.Start(t, exec.Command(jobtest.Shmrun(), args...))
}
