package comm

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/rma"
)

// A Window is one zeroed array, laid end to end across the ranks of one host, which all of them read and
// write directly. Each rank's part lies on its own NUMA node. Order accesses with [Window.Fence], or with atomics.
type Window[T any] struct{ inner *rma.Array }

// NewWindow is collective. n is the length of this rank's part, and may be 0.
func NewWindow[T any](c *Comm, n int) (*Window[T], error) {
	defer observe.Begin().End("NewWindow")
	inner, failure := rma.NewArray(c.inner(), elem.Of[T](), n)
	if failure != nil {
		return nil, opError(failure)
	}
	return &Window[T]{inner}, nil
}

// Part is a rank's part of the array.
func (w *Window[T]) Part(rank int) []T { return elem.Slice[T](w.inner.Parts(rank, rank+1)) }

// All is the whole array.
func (w *Window[T]) All() []T { return elem.Slice[T](w.inner.Parts(0, w.inner.Size())) }

// Fence is collective. After it, every rank sees what any wrote before it.
func (w *Window[T]) Fence() error {
	if w == nil || w.inner == nil {
		return localError("Fence", errNoWindow)
	}
	return opError(w.inner.Fence())
}

// Free ends this rank's use of the array, and never waits. Other ranks can go on using all of it.
func (w *Window[T]) Free() error {
	defer observe.Begin().End("Free")
	if w == nil || w.inner == nil {
		return localError("Free", errNoWindow)
	}
	return opError(w.inner.Free())
}

var errNoWindow = fault.New(fault.Arg, "the window is nil, or was not made by NewWindow")
