package launch

import (
	"io"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/observe/stall"
)

// A site is the ranks of a job on one host: localRanks here, or a remote, whose agent runs them there.
// It tells of them in events, up to done. One goroutine calls its methods, which do not wait for the network.
type site interface {
	// ranks are in ascending order.
	ranks() []int
	signal(sig syscall.Signal)
	// terminate sends SIGTERM, unless the ranks have had it.
	terminate()
	kill()
	// release lets the ranks that wait in MPI_Finalize go on.
	release()
	// drain ends the ranks' streams with what they hold now.
	drain()
	// sample says what has changed since the last one.
	sample() motion
	// survey returns a function that waits for the snapshot of each of its ranks.
	survey(question string) func() []stall.Snapshot
}

// A plan is what a site is to run.
type plan struct {
	Programs  []Program // of the whole job
	Ranks     []int     // of this site
	Wish      join.Wish
	Streams   []string // "stdout", and "stderr" unless that shares the pipe
	StdinRank int
	Universe  int
	Mpirun    bool
	Interval  time.Duration // between samples
}

func countRanks(programs []Program) (ranks int) {
	for _, program := range programs {
		ranks += program.Ranks
	}
	return ranks
}

// app is the index of a rank's program.
func (p *plan) app(rank int) (i int) {
	for ; rank >= p.Programs[i].Ranks; i++ {
		rank -= p.Programs[i].Ranks
	}
	return i
}

// A rankHandler takes what the ranks of a host ask of their launcher. See join.Handler.
type rankHandler interface {
	Recorded(rank int, data []byte)
	opened(rank int, topic string, channel io.ReadWriteCloser)
}

// A motion is a sample of a site's ranks that are still in the job.
type motion struct {
	Ranks     int
	Moving    bool // one is outside any call, has got further in one, or computes after leaving the job
	Computing bool
	Foreign   string // the library of another MPI that a rank has loaded, if any
	unknown   bool   // the host has not answered yet
}
