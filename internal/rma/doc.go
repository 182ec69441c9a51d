// Package rma holds windows: memory that the ranks of a communicator reach without each other's help.
//
// An [Array] is only memory that all members map. A [Window] has MPI's one-sided calls. The rank that makes one is its origin, and
// the rank whose memory it touches is its target. An origin reaches a target in the first of three ways that works:
//
//	mapped   loads and stores, if the memory is its own or lies in the job's segment
//	copied   the kernel's cross-memory attach, for other memory of a rank of that segment
//	served   messages to a goroutine of the target: its server
//
// Each target has a control block in its heap, with its lock (lock.go), its guard (guard.go) and what it has attached (attach.go).
// Origins of the first two kinds use that themselves, and the server does so for the others.
//
//	window.go   making and freeing
//	epoch.go    fences, post-start-complete-wait, locks and flushes
//	access.go   Put, Get and the accumulates; place.go has their loads and stores
//	served.go   the origin's side of the third way; server.go is the target's, and wire.go what passes between them
package rma

import (
	"errors"
	"sync/atomic"
)

// Copies counts the system calls of the second way, and Requests the messages that origins send in the third.
var Copies, Requests atomic.Int64

// The classes of error that only windows have.
var (
	ErrSync   = errors.New("the call does not fit the window's epochs")
	ErrRange  = errors.New("the access is outside the window")
	ErrAttach = errors.New("the memory cannot be attached")
	ErrFlavor = errors.New("the window is of another kind")
)
