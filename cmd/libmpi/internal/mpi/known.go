package mpi

import (
	"reflect"
	"sync/atomic"

	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/observe"
)

// The front answers queries about the communicators and the committed datatypes that it has been shown, and accesses such windows.

// knownEntry returns the place of a handle in one of the front's tables, or else a place that nobody reads.
func knownEntry[T any](table *[front.Known]T, h handle) *T {
	if index := h % (1 << indexBits); index < front.Known {
		return &table[index]
	}
	return new(T)
}

func (c *communicator) show() {
	e := knownEntry(&shared.Comms, c.handle)
	e.Rank, e.Size, e.Peers, e.Inter = int32(c.Rank()), int32(c.Size()), int32(c.engine().Others()), int32(number(c.IsInter()))
	if !observe.On() {
		e.Engine = c.engine()
	}
	e.Handle.Store(int64(c.handle))
}

func (c *communicator) hide() {
	e := knownEntry(&shared.Comms, c.handle)
	e.Handle.Store(0)
	e.Engine = nil // or a later store would show the collector a stale pointer
}

func (t *dataType) show() {
	e := knownEntry(&shared.Types, t.handle)
	lower, extent := t.Bounds()
	trueLower, trueExtent := t.TrueBounds()
	e.Size, e.Lower, e.Extent, e.TrueLower, e.TrueExtent = int64(t.Size()), int64(lower), int64(extent), int64(trueLower), int64(trueExtent)
	e.Dense, e.Swappable, e.Element, e.Number, e.Operators = t.IsDense(), t.swappable(), 0, 0, 0
	if t.element != nil {
		e.Element, e.Operators = int32(t.element.handle), 1<<(MPI_REPLACE-MPI_SUM)|1<<(MPI_NO_OP-MPI_SUM)
		if a := t.element.arithmetic; a != nil && a.kind >= reflect.Int8 && a.kind <= reflect.Float64 {
			e.Number = int32(a.kind)
			for bit, combiner := range a.combiners {
				e.Operators |= uint32(number(combiner != nil)) << bit
			}
		}
	}
	e.Handle.Store(int64(t.handle))
}

func (t *dataType) hide() { knownEntry(&shared.Types, t.handle).Handle.Store(0) }

func (w *window) show() {
	e := knownEntry(&shared.Windows, w.handle)
	e.Inner = w.Window
	e.Handle.Store(int64(w.handle))
}

func (w *window) hide() {
	e := knownEntry(&shared.Windows, w.handle)
	e.Handle.Store(0)
	e.Inner = nil // as for a communicator
}

func showPredefined() {
	for h := range handleNames {
		if t := datatypes.find(h); t != nil {
			t.show()
		}
	}
}

// hideAll sends every later call to Go, which refuses it.
func hideAll() {
	for i := range front.Known {
		for _, h := range [...]*atomic.Int64{&shared.Comms[i].Handle, &shared.Types[i].Handle, &shared.Windows[i].Handle} {
			if h.Load() != 0 { // a store to every entry would make all their pages resident
				h.Store(0)
			}
		}
	}
}
