// Package coll holds the collective algorithms, and the rules for their arguments.
//
// It has no lock and never waits. The engine starts one [Call] at a time on a [Team], and steps it until it is done.
// An algorithm keeps its own place between steps. It sees the call, the team's layout, and a transport.Transport.
//
// Each algorithm has a file, headed by its restrictions and its cost, in which p is the number of members and n the length of
// an operand. A hop is the time that one cache line, or one message, takes from a writer to a reader. choose.go picks among them.
//
// Operands are combined in rank order and never regrouped, so every result has the bits of a serial loop's.
// That rules out recursive doubling and the ring for reductions.
package coll
