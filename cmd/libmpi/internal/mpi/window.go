package mpi

import (
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/process"
	"github.com/shmpi/shmpi/internal/rma"
)

type window struct {
	object
	*rma.Window
	group   group
	builtIn map[int]value
}

// newWindow makes the call even if it refuses an argument, because the other ranks would wait for this one.
func newWindow(op string, config rma.Config, base uintptr, hints *info.Info, c *communicator) *window {
	refusal := attempt(func() {
		if requireNotNegative(MPI_ERR_SIZE, "size", config.Size); config.Unit < 1 {
			raise(MPI_ERR_DISP, "disp_unit is %d", config.Unit)
		}
		if config.Flavor == rma.Created {
			config.Memory = exposed(base, config.Size)
		}
	})
	config.Operators, config.Refusal = operatorOfCode, refusal.asError()
	inner, failure := rma.New(c.engine(), op, config)
	refusal.raise()
	succeed(failure)
	if config.Flavor != rma.Created {
		base, _, _, _ = inner.Memory(c.Rank())
	}
	w := &window{object: object{family: winFamily, hints: info.New()}, Window: inner, group: c.group(), builtIn: map[int]value{
		MPI_WIN_BASE: {word: int(base)}, MPI_WIN_SIZE: integerValue(config.Size), MPI_WIN_DISP_UNIT: integerValue(config.Unit),
		MPI_WIN_CREATE_FLAVOR: integerValue(MPI_WIN_FLAVOR_CREATE + int(config.Flavor)), MPI_WIN_MODEL: integerValue(MPI_WIN_UNIFIED),
	}}
	SetInfo(w, hints)
	w.handle = windows.add(w)
	w.show()
	return w
}

// abandonWindows keeps the memory of the windows that the program has not freed in reach, until their other ranks end too.
func abandonWindows() {
	var barriers []engine.Request
	for w := range windows.all() {
		barriers = append(barriers, w.Abandon())
	}
	_ = process.Engine.WaitAll(barriers) // a rank that has gone needs nothing
}

func exposed(base uintptr, size int) []byte {
	if size > 0 && base < pageSize {
		raise(MPI_ERR_BASE, "the window's memory is a null pointer")
	}
	return datatype.Memory(base, size)
}

func WinCreate(base uintptr, size, unit int, hints *info.Info, c *communicator) handle {
	return newWindow("Win_create", rma.Config{Flavor: rma.Created, Size: size, Unit: unit}, base, hints, c).handle
}

func WinCreateDynamic(hints *info.Info, c *communicator) handle {
	return newWindow("Win_create_dynamic", rma.Config{Flavor: rma.Dynamic, Unit: 1}, 0, hints, c).handle
}

func WinAllocate(size, unit int, hints *info.Info, c *communicator) (base int, h handle) {
	w := newWindow("Win_allocate", rma.Config{Flavor: rma.Allocated, Size: size, Alignment: alignmentOf(hints), Unit: unit}, 0, hints, c)
	return w.builtIn[MPI_WIN_BASE].word, w.handle
}

func WinAllocateShared(size, unit int, hints *info.Info, c *communicator) (base int, h handle) {
	w := newWindow("Win_allocate_shared", rma.Config{Flavor: rma.Shared, Size: size, Unit: unit}, 0, hints, c)
	return w.builtIn[MPI_WIN_BASE].word, w.handle
}

func WinFree(variable array) {
	w := windows.owned(variable.handle())
	must(w.CheckFree())
	w.deleteAttributes()
	w.hide()
	err := w.Free()
	windows.release(variable, MPI_WIN_NULL)
	w.must(err)
}

func WinAttach(w *window, base uintptr, size int) {
	requireNotNegative(MPI_ERR_SIZE, "size", size)
	exposed(base, size)
	must(w.Attach(base, size))
}

func WinDetach(w *window, base uintptr) { must(w.Detach(base)) }

func WinSharedQuery(w *window, rank int) (size, unit, base int) {
	if w.Flavor() == rma.Dynamic {
		raise(MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory of its own")
	}
	if rank == MPI_PROC_NULL { // the first part that is not empty
		for rank = 0; rank < w.Size()-1; rank++ {
			if _, size, _, _ := w.Memory(rank); size > 0 {
				break
			}
		}
	}
	address, size, unit, err := w.Memory(rank)
	must(err)
	return size, unit, int(address)
}

func WinGetGroup(w *window) handle { return w.group.derive(w.group.Group) }
