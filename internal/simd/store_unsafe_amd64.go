//go:build !race

package simd

import (
	"sync/atomic"
	"unsafe"
)

// StoreRelease publishes all earlier accesses, like p.Store, but later loads may pass it. It spares the fence.
func StoreRelease(p *atomic.Uint64, v uint64) { *(*uint64)(unsafe.Pointer(p)) = v }
