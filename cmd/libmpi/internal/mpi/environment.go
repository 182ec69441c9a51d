package mpi

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/process"

	"github.com/shmpi/shmpi/comm"
)

const (
	beforeInit = iota
	running
	finalized
)

var (
	phase       atomic.Int32
	threadLevel int
	mainThread  int
)

// leastProcs lets the library's goroutines, and a few more of the program's threads, run while one thread waits.
const leastProcs = 4

func raiseNotRunning() {
	if Finalized() {
		raise(MPI_ERR_OTHER, "called after MPI_Finalize")
	}
	raise(MPI_ERR_OTHER, "called before MPI_Init")
}

func Init() { InitThread(MPI_THREAD_SINGLE) }

// InitThread grants any level, though all of them work alike.
func InitThread(required int) (provided int) {
	if !slices.Contains([]int{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE}, required) {
		raise(MPI_ERR_ARG, "no such thread level as %d", required)
	}
	if Initialized() {
		raise(MPI_ERR_OTHER, "MPI can be initialized only once")
	}
	process.Native = true
	Native.CloseAtFork()
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), leastProcs))
	world.Comm, self.Comm = got(comm.Init()), comm.Self()
	communicators.define(MPI_COMM_WORLD, world)
	communicators.define(MPI_COMM_SELF, self)
	*appNum.integer = comm.AppNum()
	if size := process.UniverseSize(); size > 0 {
		builtIn[MPI_UNIVERSE_SIZE] = integerValue(size)
	}
	meetParent()
	threadLevel, mainThread = required, unix.Gettid()
	phase.Store(running)
	return required
}

func Finalize() {
	self.deleteAttributes()
	world.deleteAttributes()
	for _, b := range attachedBuffers() {
		b.flush()
	}
	orphans.finish()
	Native.Flush() // the job may be ended while this rank waits for the others
	awaitConnected()
	must(comm.Finalize())
	phase.Store(finalized)
	SetErrhandler(self, errorsAreFatal)
	SetErrhandler(world, errorsAreFatal)
}

func Initialized() bool  { return phase.Load() != beforeInit }
func Finalized() bool    { return phase.Load() == finalized }
func QueryThread() int   { return threadLevel }
func IsThreadMain() bool { return unix.Gettid() == mainThread }

// Pcontrol is for profilers to replace.
func Pcontrol(int) {}

// Abort ends the whole job, whichever communicator it is given.
func Abort(_ handle, code int) {
	Native.Flush()
	process.Exit(code, fmt.Sprintf("called MPI_Abort(%d)", code))
}

func GetVersion() (version, subversion int) { return MPI_VERSION, MPI_SUBVERSION }

func GetLibraryVersion(to text) int { return to.set("shmpi " + join.Release()) }

func GetProcessorName(to text) int { return to.set(cut(got(os.Hostname()), MPI_MAX_PROCESSOR_NAME-1)) }
