package sched

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// A Visit is one thread's leave to run on a second CPU. CPUs are values of segment.Place.CPU.
type Visit struct {
	CPU    uint16 // 0 if there is none
	thread int
	Moved  bool // it was put there, and not left to the kernel
}

// maskOf leaves out CPUs past the 1,024 of a unix.CPUSet, which therefore have no visits.
func maskOf(cpus ...uint16) (mask unix.CPUSet) {
	for _, cpu := range cpus {
		mask.Set(int(cpu) - 1)
	}
	return mask
}

// hasMask is false once the program has pinned the thread itself, which is then left alone.
func hasMask(thread int, want unix.CPUSet) bool {
	var mask unix.CPUSet
	return unix.SchedGetaffinity(thread, &mask) == nil && mask == want
}

// Begin lets the calling thread run on cpu too and, if told to, moves it there.
func (v *Visit) Begin(home, cpu uint16, move bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread, there, both := unix.Gettid(), maskOf(cpu), maskOf(home, cpu)
	if v.CPU != cpu || v.thread != thread {
		v.End(home)
	}
	if *v = (Visit{}); hasMask(thread, both) || hasMask(thread, maskOf(home)) {
		*v = Visit{cpu, thread, move && unix.SchedSetaffinity(thread, &there) == nil}
		_ = unix.SchedSetaffinity(thread, &both) // a refusal leaves the thread where it is
	}
}

// End takes the leave back.
func (v *Visit) End(home uint16) {
	if mask := maskOf(home); v.CPU != 0 && hasMask(v.thread, maskOf(home, v.CPU)) {
		_ = unix.SchedSetaffinity(v.thread, &mask) // fails only if the thread has ended, or its CPU was taken away
	}
	*v = Visit{}
}
