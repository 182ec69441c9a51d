package mpi

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/sys/signals"
)

// shared is set before the first call.
var shared *front.State

// spareProcs are for the library's own goroutines. Each of the program's threads keeps its P after a
// call, until the runtime's monitor takes it back, and the front has made that slow.
const spareProcs = 3

var attaching sync.Mutex

// Attach comes before a thread's first call. So many of the program's threads are then attached.
func Attach(state *front.State, threads int) {
	signals.ReserveStack()
	attaching.Lock()
	defer attaching.Unlock()
	if shared == nil || threads+spareProcs > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(2*threads - 1 + spareProcs) // in few steps, since each stops the world
	}
	if shared == nil {
		shared = state
		serveAbort()
	}
	if shared.SeveralThreads.Load() {
		showNoted()
	}
}

// serveAbort is the other half of the front's MPI_Abort, which ends the whole job whichever communicator it is given.
// Without a descriptor, the front exits by itself.
func serveAbort() {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return
	}
	shared.AbortFD = int32(fd)
	go func() {
		var request uint64
		if binary.Read(os.NewFile(uintptr(fd), "abort"), binary.NativeEndian, &request) == nil {
			code := int(int32(request))
			endJob(code, fmt.Sprintf("called MPI_Abort(%d)", code))
		}
	}()
}

// flushPatience is for a stream that the thread which ends the job has locked, as it has inside a Fortran PRINT.
const flushPatience = time.Second

func endJob(code int, message string) {
	flushed := make(chan struct{})
	go func() {
		Native.Flush()
		close(flushed)
	}()
	select {
	case <-flushed:
	case <-time.After(flushPatience):
	}
	process.Exit(code, message)
}
