package simd

import "sync/atomic"

// Fence keeps all earlier loads and stores before all later atomic loads.
func Fence() {
	var word atomic.Uint32
	word.Add(1)
}
