//go:build !amd64 || race

package simd

import "sync/atomic"

// StoreRelease publishes all earlier accesses, in a way that the race detector knows.
func StoreRelease(p *atomic.Uint64, v uint64) { p.Store(v) }
