package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/shm"
)

// cpuTime is what all threads of this process have used.
func cpuTime() (time.Duration, error) {
	var t unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano()), os.NewSyscallError("clock_gettime", err)
}

// cpuSpan returns the lowest and the highest CPU that this process may use.
func cpuSpan() (first, last int, err error) {
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(0, &set); err != nil {
		return 0, 0, os.NewSyscallError("sched_getaffinity", err)
	}
	for !set.IsSet(first) {
		first++
	}
	for last = first; set.Count() > 1; last++ {
		set.Clear(last)
	}
	for !set.IsSet(last) {
		last++
	}
	return first, last, nil
}

// execGoRun replaces this process with the main package pkg. It returns only if it fails.
func execGoRun(pkg string, args []string) error {
	path, err := exec.LookPath("go")
	if err != nil {
		return err
	}
	return os.NewSyscallError("execve", unix.Exec(path, append([]string{"go", "run", pkg}, args...), os.Environ()))
}

func yield() { _, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// segmentPath names a segment for openSegment in another process of this user.
func segmentPath(s *shm.Segment) string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), s.File().Fd())
}

func openSegment(path string) (*shm.Segment, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return shm.Open(file, lineVersion)
}

// block sleeps in the kernel, as a program does that waits for input. Unlike
// time.Sleep, that makes the runtime's monitor thread start its quick rounds afresh.
func block(d time.Duration) {
	for left := unix.NsecToTimespec(int64(d)); errors.Is(unix.Nanosleep(&left, &left), unix.EINTR); {
	}
}
