package mpi

import (
	"sync"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/sys/signals"
)

// engineUsers are the open sessions, and the world model between MPI_Init and MPI_Finalize.
//
// A process can join its job only once. It does so for its first user. It leaves at MPI_Finalize if that is the last,
// and otherwise when it exits, since a new session may come at any time.
type engineUsers struct {
	sync.Mutex
	count        int
	joined, left bool
}

var users engineUsers

func (u *engineUsers) add() {
	u.Lock()
	defer u.Unlock()
	if u.left {
		raise(MPI_ERR_OTHER, "the process has left its job in MPI_Finalize: only a session that is open then lets it stay")
	}
	if !u.joined {
		joinJob()
		u.joined = true
	}
	u.count++
	shared.LeavesAtExit.Store(false)
	shared.Running.Store(true)
}

func joinJob() {
	process.Native = true
	Native.CloseAtFork()
	signals.NoteProgramMask()
	world.Comm, self.Comm = got(comm.Init()), comm.Self()
	*appNum.integer = comm.AppNum()
	if size := process.UniverseSize(); size > 0 {
		builtIn[MPI_UNIVERSE_SIZE] = integerValue(size)
	}
	meetParent()
	showPredefined()
	stockReceives()
}

func (u *engineUsers) remove(mayLeave bool) {
	u.Lock()
	defer u.Unlock()
	if u.count--; u.count > 0 {
		return
	}
	for _, b := range attachedBuffers() {
		b.flush()
	}
	orphans.finish()
	shared.Running.Store(false)
	if shared.LeavesAtExit.Store(!mayLeave); mayLeave {
		u.leaveJob()
	}
}

func (u *engineUsers) leaveJob() {
	u.left = true
	Native.Flush() // the job may be ended while this rank waits for the others
	abandonWindows()
	awaitConnected()
	must(comm.Finalize())
	hideAll()
}

// leaveAtExit has nobody to tell of a failure.
func (u *engineUsers) leaveAtExit() {
	u.Lock()
	defer u.Unlock()
	if u.count == 0 && !u.left {
		attempt(u.leaveJob)
	}
}
