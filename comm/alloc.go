package comm

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/process"
)

// Alloc returns n zeroed elements that ranks on this host can read and write directly. Long messages and
// collectives on any part of them are copied once instead of twice. They mix freely with ordinary slices.
//
// The memory is valid until [Free]: the garbage collector knows nothing of it. A shortage is [ErrNoMemory].
func Alloc[T any](n int) ([]T, error) {
	defer observe.Begin().End("Alloc")
	mem, err := process.Engine.Alloc(elem.Of[T](), n)
	return elem.Slice[T](mem), localError("Alloc", err)
}

// Free takes back a slice from [Alloc], at any length. It refuses with [ErrBuffer] while a request uses the memory.
func Free[T any](buf []T) error {
	defer observe.Begin().End("Free")
	return localError("Free", process.Engine.Free(elem.Bytes(buf)))
}
