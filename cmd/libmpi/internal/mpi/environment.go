package mpi

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/launch/join"
)

var mainThread int

var threadLevels = [...]int{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE}

func raiseNotRunning() {
	if Finalized() {
		raise(MPI_ERR_OTHER, "called after MPI_Finalize")
	}
	raise(MPI_ERR_OTHER, "called before MPI_Init")
}

func Init() { InitThread(MPI_THREAD_SINGLE) }

// InitThread grants any level, though all of them work alike.
func InitThread(required int) (provided int) {
	if !slices.Contains(threadLevels[:], required) {
		raise(MPI_ERR_ARG, "no such thread level as %d", required)
	}
	if Initialized() {
		raise(MPI_ERR_OTHER, "MPI can be initialized only once")
	}
	users.add()
	for _, c := range []*communicator{world, self} {
		communicators.define(c.handle, c)
		c.show()
	}
	shared.ThreadLevel, mainThread = int32(required), unix.Gettid()
	shared.Phase.Store(front.Initialized)
	return required
}

func Finalize() {
	if shared.Phase.Load() != front.Initialized { // a session is open
		raiseNotRunning()
	}
	self.deleteAttributes()
	world.deleteAttributes()
	users.remove(true)
	for _, c := range []*communicator{world, self} {
		c.hide()
		communicators.withdraw(c.handle)
	}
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
