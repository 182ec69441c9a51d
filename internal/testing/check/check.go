// Package check holds the assertions that the tests of several packages share.
package check

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// OK ends the test unless err is nil.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns v, and panics unless err is nil.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Err keeps the error of a call that also returns a value.
func Err[T any](_ T, err error) error { return err }

// Is ends the test unless err is of the given class and its text has each of the phrases.
func Is(t testing.TB, err, class error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, class) {
		t.Fatalf("got error %q, want %q", err, class)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("error %q does not say %q", err, phrase)
		}
	}
}

// Equal ends the test unless got is deeply equal to want.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.500v, want %.500v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// Race reports whether the race detector is on, under which allocations and memory are not the product's own.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// SharedMemory is the number of bytes that the calling rank's job has touched in its segment.
func SharedMemory(t testing.TB) int64 {
	t.Helper()
	for _, entry := range Must(os.ReadDir("/proc/self/fd")) {
		path := "/proc/self/fd/" + entry.Name()
		if target, _ := os.Readlink(path); strings.HasPrefix(target, "/memfd:shmpi") {
			return Must(os.Stat(path)).Sys().(*syscall.Stat_t).Blocks * 512
		}
	}
	t.Fatal("this process has no segment")
	return 0
}

// Long reports whether the longest tests should run too. A variable says so, because a flag would have to be
// defined in every package.
func Long() bool { return os.Getenv("SHMPI_TEST_LONG") != "" }

// NeedLong skips a test, which takes long for the given reason, unless [Long].
func NeedLong(t testing.TB, reason string) {
	t.Helper()
	if !Long() {
		t.Skipf("%s; SHMPI_TEST_LONG=1 runs it", reason)
	}
}
