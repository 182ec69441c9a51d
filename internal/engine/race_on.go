//go:build race

package engine

import "sync/atomic"

// The race detector takes no order from atomics outside Go's own memory, where a Mutex lies. It is shown one on this word instead.
var mutexOrder atomic.Uint64

func acquireForRaceDetector() { mutexOrder.Load() }
func releaseForRaceDetector() { mutexOrder.Add(1) }
