package mpi

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/sys/signals"

	"github.com/shmpi/shmpi/comm"
)

var mainThread int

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
	signals.NoteProgramMask()
	world.Comm, self.Comm = got(comm.Init()), comm.Self()
	communicators.define(MPI_COMM_WORLD, world)
	communicators.define(MPI_COMM_SELF, self)
	*appNum.integer = comm.AppNum()
	if size := process.UniverseSize(); size > 0 {
		builtIn[MPI_UNIVERSE_SIZE] = integerValue(size)
	}
	meetParent()
	shared.ThreadLevel, mainThread = int32(required), unix.Gettid()
	showPredefined()
	stockReceives()
	shared.Phase.Store(front.Running)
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
	hideAll()
	shared.Phase.Store(front.Finalized)
	SetErrhandler(self, errorsAreFatal)
	SetErrhandler(world, errorsAreFatal)
}

func Initialized() bool  { return shared.Phase.Load() != front.BeforeInit }
func Finalized() bool    { return shared.Phase.Load() == front.Finalized }
func QueryThread() int   { return int(shared.ThreadLevel) }
func IsThreadMain() bool { return unix.Gettid() == mainThread }

func GetVersion() (version, subversion int) { return MPI_VERSION, MPI_SUBVERSION }

func GetLibraryVersion(to text) int { return to.set("shmpi " + join.Release()) }

func GetProcessorName(to text) int { return to.set(cut(got(os.Hostname()), MPI_MAX_PROCESSOR_NAME-1)) }
