package worker

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"time"
)

// variable tells a process that it is a worker.
const variable = "SHMPI_POOL_WORKER"

// A Handler answers a task, and may keep its bytes.
type Handler func(task []byte) (answer []byte)

// parent is nil unless this process is a worker. It is set early, so that no child of this process takes itself for one.
var parent = func() *line {
	if os.Getenv(variable) == "" {
		return nil
	}
	_ = os.Unsetenv(variable) // never fails on Linux
	l, err := inheritedLine()
	if err != nil {
		fail(1, "%s is set, but this process has no line to a pool: %v", variable, err)
	}
	return l
}()

// Serve returns at once unless this process is a worker. A worker exits when its parent hangs up.
func Serve(find func(name string) Handler) {
	if parent != nil {
		serve(find)
		os.Exit(0)
	}
}

func serve(find func(name string) Handler) {
	// Without a timer, the runtime would call a task that blocks for good a deadlock. It is the caller's context that ends one.
	time.AfterFunc(math.MaxInt64, func() {})
	returned := false
	defer func() {
		if v := recover(); v != nil {
			fail(2, "panic: %v\n\n%s", v, debug.Stack())
		} else if !returned {
			fail(2, "the task has called runtime.Goexit")
		}
	}()
	name, err := parent.receive()
	handle := find(string(name))
	if err == nil && handle == nil {
		fail(1, "no function, or more than one, is registered as %q in the worker: Register must run alike in every process", name)
	}
	for answer := []byte(nil); err == nil; {
		var task []byte
		if task, err = parent.ask(answer); err == nil {
			parent.memory.begun.Add(1)
			answer = handle(task)
		}
	}
	returned = true
}

func fail(code int, format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	os.Exit(code)
}
