// Package process is this process's place in its job: joining it under any launcher, leaving it, and ending it.
package process

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"github.com/shmpi/shmpi/internal/dynamic/names"
	"github.com/shmpi/shmpi/internal/dynamic/port"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/process/network"
	"github.com/shmpi/shmpi/internal/process/pmi"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sys/sched"
	"github.com/shmpi/shmpi/internal/sys/sysmon"
)

// Engine is the rank that this process is.
var Engine = engine.New()

// Native is set, before Join, by a program in C or Fortran.
var Native bool

// Limits are the engine's. Only MPI's tool interface changes them.
var Limits = engine.DefaultLimits()

var links = network.Network{Engine: Engine}

// start makes this process a rank of the segment, and returns the world. See network.Network for wasFinalized.
func start(s *segment.Segment, rank int, wasFinalized func(rank int) bool) *engine.Comm {
	if links.Segment = s; Native {
		links.WasFinalized = wasFinalized
	}
	return Engine.Start(engine.Config{
		System: &sched.System{CThreads: Native}, Links: &links, Limits: Limits, CollectiveFinalize: Native, NoCallSites: Native,
	}, s, rank)
}

var job = struct {
	sync.Mutex
	tried    bool
	launcher launcher
	universe int
	segment  *segment.Segment // nil under shmrun
	size     int
	spawned  *launch.SpawnedJobs // nil unless this process has had to launch a job itself
}{launcher: nobody{}}

// Join starts the engine, and returns the world. A process may call it once.
func Join() (*engine.Comm, error) {
	job.Lock()
	defer job.Unlock()
	if job.tried {
		return nil, fault.New(fault.Comm, "a process can call Init only once")
	}
	job.tried = true
	if !Native { // there the front has seen to it, and the runtime takes no signals
		sysmon.Quiet()
	}
	world, err := joinJob()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", fault.Comm, err)
	}
	return world, nil
}

// launched is read before the program can change its environment, or each of its ranks might start ranks again.
var launched = os.Getenv(join.SocketVariable) != "" || os.Getenv(pmi.DescriptorVariable) != "" || checkAlone() != nil

// MayStartRanks reports whether this process is no rank yet, and no launcher means it to be one.
func MayStartRanks() bool {
	job.Lock()
	defer job.Unlock()
	return !launched && !job.tried
}

// Leave stops the engine, and withdraws all that this process has offered to others.
func Leave() error {
	l, err := stop()
	if err == nil {
		l.Leave() // without the lock, because it may wait for the other ranks
	}
	return err
}

func stop() (launcher, error) {
	job.Lock()
	defer job.Unlock()
	if err := Engine.Stop(); err != nil {
		return nil, err
	}
	names.UnpublishAll()
	port.CloseAll()
	if job.spawned != nil {
		job.spawned.Outlive(nil)
	}
	return job.launcher, nil
}

// UniverseSize is how many processes a C or Fortran job can usefully have, or 0 if that is not known.
func UniverseSize() int {
	job.Lock()
	defer job.Unlock()
	return job.universe
}

// Exit ends the job with this exit code, or with 1 if its low byte is 0. The launcher prints the message.
func Exit(code int, message string) {
	if code &= 0xff; code == 0 {
		code = 1
	}
	job.Lock()
	job.launcher.Fail(code, message)
	os.Exit(code)
}

// OpenSpawnChannel reaches whoever starts jobs for this process: shmrun, or else the process itself.
func OpenSpawnChannel() (io.ReadWriteCloser, error) {
	return openChannel(join.SpawnTopic, (*launch.SpawnedJobs).Serve)
}

// OpenControlChannel reaches the same launcher, for launch.Attach.
func OpenControlChannel() (io.ReadWriteCloser, error) {
	return openChannel(join.ControlTopic, (*launch.SpawnedJobs).ServeControl)
}

// UnderShmrun reports whether the ranks of this job have one launcher for the jobs that they spawn.
func UnderShmrun() bool {
	job.Lock()
	defer job.Unlock()
	_, is := job.launcher.(shmrun)
	return is
}

func openChannel(topic string, serve func(*launch.SpawnedJobs, io.ReadWriteCloser)) (io.ReadWriteCloser, error) {
	job.Lock()
	defer job.Unlock()
	if l, ok := job.launcher.(shmrun); ok {
		return l.Open(topic)
	}
	if job.spawned == nil {
		spawned, err := launch.NewSpawnedJobs(job.segment, job.size)
		if err != nil {
			return nil, err
		}
		job.spawned = spawned
	}
	ours, theirs := net.Pipe()
	go serve(job.spawned, theirs)
	return ours, nil
}
