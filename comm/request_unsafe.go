package comm

import (
	"unsafe"

	"github.com/shmpi/shmpi/internal/engine"
)

// handles converts without a copy. A generic function could too, but its argument would escape to the heap.
func handles(reqs []Request) []engine.Request {
	return unsafe.Slice((*engine.Request)(unsafe.SliceData(reqs)), len(reqs))
}
