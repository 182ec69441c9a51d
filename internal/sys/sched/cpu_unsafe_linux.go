package sched

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// CPU is the one that the caller runs on at this moment.
func CPU() int {
	var cpu uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0)
	return int(cpu)
}

// LeaveCPU moves the calling thread to another of its CPUs, if it has one, and leaves it free to come back.
func LeaveCPU() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var own unix.CPUSet
	if unix.SchedGetaffinity(0, &own) != nil {
		return
	}
	others := own
	if others.Clear(CPU()); unix.SchedSetaffinity(0, &others) == nil {
		_ = unix.SchedSetaffinity(0, &own) // it was allowed a moment ago
	}
}
