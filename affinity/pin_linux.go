package affinity

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/sys/cgroup"
)

// Current describes this machine, within the calling thread's affinity mask and the cgroup's CPU quota.
// Where /sys is not mounted, each CPU of the mask counts as a core of one package.
func Current() (*Machine, error) {
	mask, err := Mask()
	if err != nil {
		return nil, err
	}
	m, err := read(os.DirFS("/sys"), mask)
	if err != nil {
		return nil, err
	}
	m.quota = cgroup.CPUQuota(os.DirFS("/"))
	return m, nil
}

// Mask returns the online CPUs on which the calling thread may run.
func Mask() (Set, error) {
	// The kernel refuses a buffer with fewer bits than it has CPU numbers.
	for size := 1024; ; size *= 2 {
		bits := unix.NewCPUSet(size)
		err := unix.SchedGetaffinityDynamic(0, bits)
		if errors.Is(err, unix.EINVAL) && size < maxCPUs {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading the affinity mask: %w", err)
		}
		var mask Set
		for n := range size {
			if bits.IsSet(n) {
				mask = append(mask, n)
			}
		}
		return mask, nil
	}
}

// Pin confines the calling thread to cpus, and with it the threads and processes that it starts later.
// Call runtime.LockOSThread first, or the goroutine may move to another thread.
// The kernel drops the CPUs that are offline or outside the cgroup's cpuset; it is an error if none is left.
func Pin(cpus Set) error {
	if len(cpus) == 0 {
		return errors.New("cannot pin to an empty CPU list")
	}
	if slices.Min(cpus) < 0 || slices.Max(cpus) >= maxCPUs {
		return fmt.Errorf("cannot pin to CPUs %v: CPU numbers run from 0 to %d", cpus, maxCPUs-1)
	}
	bits := unix.NewCPUSet(slices.Max(cpus) + 1)
	for _, n := range cpus {
		bits.Set(n)
	}
	err := unix.SchedSetaffinityDynamic(0, bits)
	if errors.Is(err, unix.EINVAL) {
		return fmt.Errorf("cannot pin to CPUs %v: none is online and inside the cgroup's cpuset: %w", cpus, err)
	}
	if err != nil {
		return fmt.Errorf("cannot pin to CPUs %v: %w", cpus, err)
	}
	return nil
}
