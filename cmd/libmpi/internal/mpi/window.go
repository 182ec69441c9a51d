package mpi

import (
	"errors"
	"sync/atomic"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/process"
)

func AllocMem(size int, _ *info.Info) int {
	requireNotNegative(MPI_ERR_ARG, "size", size)
	return int(startOf(got(comm.Alloc[byte](max(size, 1)))))
}

func FreeMem(base uintptr) {
	if base == 0 {
		return
	}
	if err := comm.Free(datatype.Memory(base, 1)); err != nil {
		raise(MPI_ERR_BASE, "the address is not one that MPI_Alloc_mem gave, or was freed already, or an open request uses it")
	}
}

// A window is memory that its ranks load from and store to. It has no one-sided transfers, so to flush is only to fence.
type window struct {
	object
	memory  *comm.Window[byte]
	shared  *comm.Window[target] // one for each rank
	group   *comm.Group
	builtIn map[int]value
	held    []atomic.Int64 // what this rank has added to each target's lock
}

type target struct {
	lock atomic.Int64 // the sum of the weights of those who hold it
	unit int
}

const sharedLock, exclusiveLock = 1, 1 << 32

func WinAllocateShared(size, unit int, hints *info.Info, c *communicator) (base int, h handle) {
	requireNotNegative(MPI_ERR_SIZE, "size", size)
	if unit < 1 {
		raise(MPI_ERR_DISP, "disp_unit is %d", unit)
	}
	w := &window{object: object{family: winFamily, hints: info.New()}, group: c.Group(), held: make([]atomic.Int64, c.Size())}
	w.memory, w.shared = got(comm.NewWindow[byte](c.Comm, size)), got(comm.NewWindow[target](c.Comm, 1))
	w.shared.All()[c.Rank()].unit = unit
	must(w.shared.Fence())
	_, _, base = WinSharedQuery(w, c.Rank())
	w.builtIn = map[int]value{
		MPI_WIN_BASE: {word: base}, MPI_WIN_SIZE: integerValue(size), MPI_WIN_DISP_UNIT: integerValue(unit),
		MPI_WIN_CREATE_FLAVOR: integerValue(MPI_WIN_FLAVOR_SHARED), MPI_WIN_MODEL: integerValue(MPI_WIN_UNIFIED),
	}
	SetInfo(w, hints)
	w.handle = windows.add(w)
	return base, w.handle
}

func WinFree(variable array) {
	w := windows.owned(variable.handle())
	w.deleteAttributes()
	must(errors.Join(w.memory.Fence(), w.memory.Free(), w.shared.Free()))
	windows.release(variable, MPI_WIN_NULL)
}

func (w *window) target(rank int) *target {
	if uint(rank) >= uint(w.group.Size()) {
		raise(MPI_ERR_RANK, "no such rank as %d: they run from 0 to %d", rank, w.group.Size()-1)
	}
	return &w.shared.All()[rank]
}

func WinSharedQuery(w *window, rank int) (size, unit, base int) {
	if rank == MPI_PROC_NULL { // the first part that is not empty
		for rank = 0; rank < w.group.Size()-1 && len(w.memory.Part(rank)) == 0; rank++ {
		}
	}
	unit, base = w.target(rank).unit, int(startOf(w.memory.All()))
	for r := range rank {
		base += len(w.memory.Part(r))
	}
	return len(w.memory.Part(rank)), unit, base
}

func WinGetGroup(w *window) handle { return newGroup(w.group) }
func WinFence(_ int, w *window)    { must(w.memory.Fence()) }

// WinSync is a full memory barrier. On arm64 without LSE, that takes the load too.
func WinSync(w *window) {
	w.held[0].Add(0)
	w.held[0].Load()
}

func WinFlush(rank int, w *window) {
	if rank != MPI_PROC_NULL {
		w.target(rank)
		WinSync(w)
	}
}

func WinLock(kind, rank, _ int, w *window) {
	if kind != MPI_LOCK_SHARED && kind != MPI_LOCK_EXCLUSIVE {
		raise(MPI_ERR_LOCKTYPE, "no such lock type as %d", kind)
	}
	if rank == MPI_PROC_NULL {
		return
	}
	lock, weight, limit := &w.target(rank).lock, int64(sharedLock), int64(exclusiveLock)
	if kind == MPI_LOCK_EXCLUSIVE {
		weight, limit = exclusiveLock, sharedLock
	}
	if !w.held[rank].CompareAndSwap(0, weight) {
		raise(MPI_ERR_RMA_SYNC, "this rank holds the lock of rank %d already", rank)
	}
	for others := lock.Load(); others >= limit || !lock.CompareAndSwap(others, others+weight); others = lock.Load() {
		process.Engine.Advance(nil, false) // the holder may be waiting for one of our messages
	}
}

func WinUnlock(rank int, w *window) {
	if rank == MPI_PROC_NULL {
		return
	}
	lock, weight := &w.target(rank).lock, w.held[rank].Swap(0)
	if weight == 0 {
		raise(MPI_ERR_RMA_SYNC, "this rank does not hold the lock of rank %d", rank)
	}
	lock.Add(-weight)
}

func WinLockAll(assertions int, w *window) {
	for rank := range w.held {
		WinLock(MPI_LOCK_SHARED, rank, assertions, w)
	}
}

func WinUnlockAll(w *window) {
	for rank := range w.held {
		WinUnlock(rank, w)
	}
}
