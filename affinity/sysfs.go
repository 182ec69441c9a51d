package affinity

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

const (
	cpuDir  = "devices/system/cpu"
	nodeDir = "devices/system/node"
)

// Read describes the machine whose /sys is given, with every online CPU usable.
// Only devices/system/cpu/online must exist: without more, each CPU is a core of one package.
func Read(sysfs fs.FS) (*Machine, error) {
	online, err := (&reader{sysfs: sysfs}).set(cpuDir + "/online")
	if err != nil {
		return nil, fmt.Errorf("reading the CPU topology: %w", err)
	}
	return read(sysfs, online)
}

// read is on the path of every job's start, so it opens a file for each domain rather than for each CPU.
func read(sysfs fs.FS, usable Set) (*Machine, error) {
	if len(usable) == 0 {
		return nil, errors.New("reading the CPU topology: no CPU is online")
	}
	r := reader{sysfs: sysfs, usable: usable, cpus: make([]cpu, len(usable))}
	for i, n := range r.usable {
		r.cpus[i].id[Thread] = n
	}
	err := cmp.Or(r.readLevel(Core, r.coreOf), r.readLevel(Package, r.packageOf), r.readLevel(L3, r.l3Of), r.readNodes())
	if err != nil {
		return nil, fmt.Errorf("reading the CPU topology: %w", err)
	}
	r.readTiers()
	return &Machine{cpus: r.cpus}, nil
}

type reader struct {
	sysfs  fs.FS
	usable Set
	cpus   []cpu // parallel to usable
}

// readLevel asks domainOf about the first CPU of each domain. That may answer fs.ErrNotExist.
func (r *reader) readLevel(level Level, domainOf func(cpu int) (Set, error)) error {
	done := make([]bool, len(r.cpus))
	for i, n := range r.usable {
		if done[i] {
			continue
		}
		domain, err := domainOf(n)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		guessed := false
		if !domain.has(n) {
			domain, guessed = r.standIn(level, i), level == L3
		}
		for _, member := range domain {
			if j, ok := slices.BinarySearch(r.usable, member); ok && !done[j] {
				r.cpus[j].id[level], r.cpus[j].guessed[level], done[j] = domain[0], guessed, true
			}
		}
	}
	return nil
}

// standIn returns a domain for r.cpus[i] where sysfs names none.
func (r *reader) standIn(level Level, i int) Set {
	switch level {
	case Core:
		return Set{r.usable[i]}
	case L3:
		var rest Set // of the package
		for _, c := range r.cpus[i:] {
			if c.id[Package] == r.cpus[i].id[Package] {
				rest = append(rest, c.number())
			}
		}
		return rest
	default:
		return r.usable[i:]
	}
}

// Every kernel has the first name of each pair; Linux 5.3 added the second.

func (r *reader) coreOf(n int) (Set, error) {
	return r.topology(n, "thread_siblings_list", "core_cpus_list")
}

func (r *reader) packageOf(n int) (Set, error) {
	return r.topology(n, "core_siblings_list", "package_cpus_list")
}

func (r *reader) topology(n int, name, otherName string) (Set, error) {
	set, err := r.set(cpuFile(n, "topology/"+name))
	if errors.Is(err, fs.ErrNotExist) {
		return r.set(cpuFile(n, "topology/"+otherName))
	}
	return set, err
}

func (r *reader) l3Of(n int) (Set, error) {
	// The level 3 cache nearly always follows L1d, L1i and L2.
	for _, index := range []string{"3", "2", "4", "1", "0"} {
		dir := cpuFile(n, "cache/index"+index)
		if r.number(dir+"/level") == 3 {
			return r.set(dir + "/shared_cpu_list")
		}
	}
	return nil, fs.ErrNotExist
}

// readNodes puts the CPUs that no node lists in a node of their own, under the lowest free number.
func (r *reader) readNodes() error {
	nodes, err := r.set(nodeDir + "/online")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	spare := 0
	for nodes.has(spare) {
		spare++
	}
	for i := range r.cpus {
		r.cpus[i].id[NUMA], r.cpus[i].guessed[NUMA] = spare, len(nodes) > 0
	}
	for _, node := range nodes {
		members, err := r.set(nodeDir + "/node" + strconv.Itoa(node) + "/cpulist")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, member := range members {
			if i, ok := slices.BinarySearch(r.usable, member); ok && r.cpus[i].guessed[NUMA] {
				r.cpus[i].id[NUMA], r.cpus[i].guessed[NUMA] = node, false
			}
		}
	}
	return nil
}

// speedFiles rate a core, best source first. No one of them serves everywhere:
// x86 may give every core the same capacity, and Arm has no base frequency.
var speedFiles = []string{"cpu_capacity", "cpufreq/base_frequency", "cpufreq/cpuinfo_max_freq"}

// slower reports whether speed belongs to another kind of core than best.
// Cores of one kind differ by a few percent, because the best of them may boost higher.
func slower(speed, best int) bool { return speed*10 < best*9 }

// readTiers tells the fast cores of a hybrid chip from the slow ones.
func (r *reader) readTiers() {
	cores := groupCPUs(r.cpus, Core)
	// Kinds of core come in runs, so a sample spares a large machine a file for each core.
	sample := [][]cpu{cores[len(cores)-1]}
	for i := 0; i < len(cores)-1; i += 1 + len(cores)/12 {
		sample = append(sample, cores[i])
	}
	for _, file := range speedFiles {
		if len(r.tiers(sample, file)) == 0 {
			continue
		}
		tierOf := r.tiers(cores, file)
		for i, c := range r.cpus {
			r.cpus[i].tier = tierOf[c.id[Core]]
		}
		return
	}
}

// tiers maps core ids to tiers by one speed file. It returns nil if a core lacks the file or all are alike.
func (r *reader) tiers(cores [][]cpu, file string) map[int]int {
	speeds := make([]int, len(cores))
	for i, threads := range cores {
		if speeds[i] = r.number(cpuFile(threads[0].number(), file)); speeds[i] == 0 {
			return nil
		}
	}
	var tops []int // the best speed of each tier
	for _, speed := range slices.Backward(slices.Sorted(slices.Values(speeds))) {
		if len(tops) == 0 || slower(speed, tops[len(tops)-1]) {
			tops = append(tops, speed)
		}
	}
	if len(tops) == 1 {
		return nil
	}
	tierOf := make(map[int]int)
	for i, threads := range cores {
		tierOf[threads[0].id[Core]] = slices.IndexFunc(tops, func(top int) bool { return !slower(speeds[i], top) })
	}
	return tierOf
}

func cpuFile(n int, name string) string { return cpuDir + "/cpu" + strconv.Itoa(n) + "/" + name }

func (r *reader) set(path string) (Set, error) {
	text, err := fs.ReadFile(r.sysfs, path)
	if err != nil {
		return nil, err
	}
	// Some kernels end these files with a NUL.
	set, err := ParseSet(strings.TrimRight(string(text), "\x00"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

// number returns 0 unless the file holds a positive number.
func (r *reader) number(path string) int {
	text, err := fs.ReadFile(r.sysfs, path)
	if err != nil {
		return 0
	}
	n, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
