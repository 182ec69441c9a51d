// Package door is a quick way for a thread of C to call Go, over and over.
//
// A cgo callback sets a goroutine up and takes it down again, which takes longer than a short message's trip. Through a door
// the thread makes one callback, on a stack of the door's, and stays in it. Between calls the goroutine is in a system call, as
// far as the runtime knows, while the thread has switched back to the program's stack:
//
//	the program's stack:   call ->                              -> call ->
//	the goroutine's:               exitsyscall, run, entersyscall          exitsyscall ...
//
// So the collector never waits for a program that computes. The other half is c/door.S.
package door

import "github.com/shmpi/shmpi/cmd/libmpi/internal/front"

// Serve goes back to the program, and then runs each call that comes through d, until that is closed.
func Serve(d *front.Door, run func(*front.Call) int) {
	serve(d, &d.Closed, entersyscall, exitsyscall, func() { d.Call.Code = int32(run(&d.Call)) })
}

// serve is this loop, where leave switches to the program and returns at its next call:
//
//	for enter(); ; enter() { leave(); exit(); if *closed { return }; run() }
//
// It is in assembly so as to leave by a jump. A call and a return that do not pair would cost two mispredictions.
func serve(d *front.Door, closed *bool, enter, exit, run func())
