package abitest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/nettest"
)

// With this lone argument, the test binary is a Go rank that revokes the world.
const revokerFlag = "-revoker"

func init() {
	if len(os.Args) == 2 && os.Args[1] == revokerFlag {
		comm.Run(func(world *comm.Comm) error {
			defer world.Revoke()
			return check.Err(comm.Recv(world, []byte{}, 0, 0))
		})
		os.Exit(0)
	}
}

func TestFinalizeIsCollective(t *testing.T) {
	t.Parallel()
	program, file := compileC(t, "finalize"), func(t *testing.T) string { return filepath.Join(t.TempDir(), "file") }
	mpirun := installed(t, "bin/mpirun")
	t.Run("mpirun waits for all", func(t *testing.T) {
		check.Equal(t, succeed(t, mpirun, "-n", "3", program, file(t)), "ok\nok\nok\n")
	})
	t.Run("shmrun lets a rank go on", func(t *testing.T) { passes(t, 3, program, file(t), "after") })
	// Rank 2 first dials rank 0 when that has stopped listening.
	t.Run("on two hosts", func(t *testing.T) {
		hosts := nettest.Hosts(t, 2)
		command := hosts[0].Command("env", "SHMPI_SSH="+nettest.Login(t, hosts), mpirun, "-H", hosts[0].IP+","+hosts[1].IP+":4", program, file(t))
		check.Equal(t, succeed(t, command.Args...), strings.Repeat("ok\n", 5))
	})
}

func TestEdges(t *testing.T) {
	t.Parallel()
	program := compileC(t, "edges")
	t.Run("a rank that skips Finalize", func(t *testing.T) {
		const line = "shmrun: rank 1: exited without calling MPI_Finalize\n"
		contains(t, succeed(t, job(t, 3, program, "quit", "poll")...), line)
		for _, name := range []string{"bin/mpirun", "bin/mpiexec"} {
			output, code := run(t, installed(t, name), "-n", "3", program, "quit")
			contains(t, output, line)
			check.Equal(t, code, 1)
		}
	})
	t.Run("a daemon", func(t *testing.T) { passes(t, 2, program, "daemon", save(t, "alive", "")) })
	t.Run("requests", func(t *testing.T) { passes(t, 2, program, "requests") })
	t.Run("revoked requests", func(t *testing.T) {
		passes(t, 1, program, "revoked", ":", check.Must(os.Executable()), revokerFlag)
	})
	t.Run("the universe", func(t *testing.T) {
		passes(t, 1, "-usize", "7", program, "universe", "7")
		passes(t, 1, "-usize", "INFINITE", program, "universe", "0")
		passes(t, 2, "-H", "localhost:6", program, "universe", "6")
	})
}

func TestAProgramOfAnotherMPIIsNamed(t *testing.T) {
	t.Parallel()
	installed(t, "bin/shmrun")
	library := filepath.Join(t.TempDir(), "libmpi.so.40")
	succeed(t, "cc", "-shared", "-fPIC", "-o", library, save(t, "other.c", "int MPI_Init(void) { return 0; }"))
	program := compile(t, "cc", save(t, "main.c", "int MPI_Init(void); int main(void) { return MPI_Init(); }"), library)
	// The last has the library only once it runs, and ends at the time limit.
	for _, command := range [][]string{{program}, {"env", program}, {"--timeout", "3", "env", "LD_PRELOAD=" + library, "sleep", "1000"}} {
		output, _ := run(t, job(t, 2, command...)...)
		check.Equal(t, strings.Count(output, "uses another MPI (libmpi.so.40)"), 1)
	}
	check.Equal(t, succeed(t, job(t, 1, program)...), "")
}
