// Package simd holds the loops and single instructions that Go cannot write
// for itself: vector arithmetic, cache-aware copies, and hints to the processor.
//
// Every function works on every architecture; where there is no assembly it is
// plain Go or does nothing. The race detector does not see what assembly touches.
package simd

// The scheduler cannot preempt assembly, so no call into it covers more than
// maxRun bytes: some tens of microseconds when the data comes from memory.
// A loop of such calls is no better, as a signal nearly always finds it in the
// assembly; so long work recurses, and the Go function's prologue lets it stop.
const maxRun = 256 << 10

// lineSize is the cache line of every amd64 and of most arm64 processors.
const lineSize = 64
