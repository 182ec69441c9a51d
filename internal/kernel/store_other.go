//go:build !amd64

package kernel

import "sync/atomic"

// StoreRelease publishes all earlier accesses.
func StoreRelease(p *atomic.Uint64, v uint64) { p.Store(v) }
