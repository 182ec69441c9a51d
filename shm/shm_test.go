package shm_test

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/shm"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func create(t *testing.T, size int64) *shm.Segment {
	s := must(shm.Create("test", size, 7))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func dup(s *shm.Segment) *os.File {
	return os.NewFile(uintptr(must(unix.Dup(int(s.File().Fd())))), "copy")
}

func TestMappingsShareMemoryThatIsTouchedOnUse(t *testing.T) {
	s := create(t, 1<<40)
	other := must(shm.Open(dup(s), 7))
	a, b := must(s.Map(1<<39, shm.Align)), must(other.Map(1<<39, shm.Align))
	a[100] = 42
	if touched := touchedBytes(s); b[100] != 42 || touched > 8<<20 || other.Size() != 1<<40 {
		t.Errorf("read %d, with %d of %d bytes touched", b[100], touched, other.Size())
	}
	if err := errors.Join(s.Discard(1<<39, shm.Align), shm.Unmap(a), other.Close()); err != nil || b[100] != 0 {
		t.Errorf("read %d after Discard: %v", b[100], err)
	}
	if err := s.Commit(0, 9<<20); err != nil || touchedBytes(s) < 9<<20 {
		t.Errorf("Commit touched %d bytes: %v", touchedBytes(s), err)
	}
}

func TestRefusals(t *testing.T) {
	s := create(t, shm.Align)
	if _, err := shm.Open(dup(s), 8); !errors.Is(err, shm.ErrVersion) || !strings.Contains(err.Error(), "version 7") {
		t.Errorf("another version: %v", err)
	}
	if _, err := shm.Open(must(os.Open("shm_test.go")), 7); err == nil || !strings.Contains(err.Error(), "not a segment") {
		t.Errorf("another file: %v", err)
	}
	for _, r := range [][2]int{{0, shm.Align + 1}, {1, 1}, {-shm.Align, 1}, {0, 0}} {
		if _, err := s.Map(int64(r[0]), r[1]); err == nil {
			t.Errorf("mapped %d bytes at %d", r[1], r[0])
		}
	}
}

func TestPlaceSetsThePolicy(t *testing.T) {
	mem := must(create(t, shm.Align).Map(0, shm.Align))
	if err := shm.Place(mem, 0); err != nil {
		t.Skipf("this kernel has no node 0, or forbids mbind: %v", err)
	}
	if maps := string(must(os.ReadFile("/proc/self/numa_maps"))); !strings.Contains(maps, "prefer:0") {
		t.Errorf("no mapping prefers node 0:\n%s", maps)
	}
}

func TestBellLosesNoWakeUp(t *testing.T) {
	const turns = 20000
	var bells [2]shm.Bell
	var turn atomic.Int64
	play := func(me int64) {
		for next := me; next < turns; next += 2 {
			for turn.Load() != next {
				if bells[me].Arm(); turn.Load() != next {
					bells[me].Sleep()
				}
			}
			turn.Add(1)
			bells[1-me].Ring()
		}
	}
	go play(0)
	if play(1); turn.Load() != turns {
		t.Errorf("stopped at turn %d", turn.Load())
	}
}

func touchedBytes(s *shm.Segment) int64 {
	return must(s.File().Stat()).Sys().(*syscall.Stat_t).Blocks * 512
}
