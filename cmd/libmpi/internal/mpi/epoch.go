package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/internal/rma"
	"github.com/shmpi/shmpi/internal/topo"
)

// asserts reports whether the assertions include the one of which a call makes use.
func (w *window) asserts(assertions, one int) bool {
	const all = MPI_MODE_NOCHECK | MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT | MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED
	if assertions&^all != 0 && w.Flavor() != rma.Shared {
		raise(MPI_ERR_ASSERT, "no such assertion as %#x", assertions&^all)
	}
	return assertions&one != 0
}

func (w *window) ranksOf(g group) []int {
	ranks := got(g.Translate(topo.Identity(g.Size()), w.group.Group))
	if i := slices.Index(ranks, MPI_UNDEFINED); i >= 0 {
		raise(MPI_ERR_GROUP, "rank %d of the group is not in the window", i)
	}
	return ranks
}

func WinFence(assertions int, w *window) { must(w.Fence(!w.asserts(assertions, MPI_MODE_NOSUCCEED))) }

func WinPost(g group, assertions int, w *window) {
	must(w.Post(w.ranksOf(g), w.asserts(assertions, MPI_MODE_NOCHECK)))
}

func WinStart(g group, assertions int, w *window) {
	must(w.Start(w.ranksOf(g), w.asserts(assertions, MPI_MODE_NOCHECK)))
}

func WinComplete(w *window)  { must(w.Complete()) }
func WinWait(w *window)      { got(w.Wait(true)) }
func WinTest(w *window) bool { return got(w.Wait(false)) }

func WinLock(kind, rank, assertions int, w *window) {
	if kind != MPI_LOCK_SHARED && kind != MPI_LOCK_EXCLUSIVE {
		raise(MPI_ERR_LOCKTYPE, "no such lock type as %d", kind)
	}
	must(w.Lock(rank, kind == MPI_LOCK_EXCLUSIVE, w.asserts(assertions, MPI_MODE_NOCHECK)))
}

func WinLockAll(assertions int, w *window) { must(w.LockAll(w.asserts(assertions, MPI_MODE_NOCHECK))) }
func WinUnlock(rank int, w *window)        { must(w.Unlock(rank)) }
func WinUnlockAll(w *window)               { must(w.UnlockAll()) }
func WinFlush(rank int, w *window)         { must(w.Flush(rank, true)) }
func WinFlushLocal(rank int, w *window)    { must(w.Flush(rank, false)) }
func WinFlushAll(w *window)                { must(w.FlushAll(true)) }
func WinFlushLocalAll(w *window)           { must(w.FlushAll(false)) }
func WinSync(w *window)                    { w.Sync() }
