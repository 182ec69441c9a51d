package affinity

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestPin(t *testing.T) {
	// Never unlocked, so the pinned thread ends with the test.
	runtime.LockOSThread()
	mask, err := Mask()
	if err != nil {
		t.Fatal(err)
	}
	want := mask[len(mask)-1:]
	// A CPU past the usual 1,024 bits is dropped by the kernel, not by us.
	if err := Pin(append(slices.Clone(want), maxCPUs-1)); err != nil {
		t.Fatal(err)
	}
	status, err := os.ReadFile("/proc/thread-self/status")
	if err != nil || !strings.Contains(string(status), "Cpus_allowed_list:\t"+want.String()+"\n") {
		t.Errorf("the kernel does not show CPU %v: %v\n%s", want, err, status)
	}
	for _, bad := range []Set{nil, {-1}, {maxCPUs - 1}, {1 << 40}} {
		if Pin(bad) == nil {
			t.Errorf("Pin(%v) succeeded", bad)
		}
	}
	m, err := Current()
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(m.CPUs(), want) || m.DefaultRanks() != 1 {
		t.Errorf("pinned to %v, the machine is\n%v", want, m)
	}
}

func BenchmarkCurrent(b *testing.B) {
	for b.Loop() {
		if _, err := Current(); err != nil {
			b.Fatal(err)
		}
	}
}
