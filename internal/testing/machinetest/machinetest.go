// Package machinetest gives tests the sysfs of machines other than the one they run on.
package machinetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

// A Shape is a made-up machine. Each count is per domain of the field before it, and 0 means 1.
//
// CPUs are numbered as on x86: the first thread of every core in order, then the second of every core.
type Shape struct {
	Packages, Nodes, L3s, Cores, Threads int
}

// FS returns the machine's /sys, which the caller may edit.
func (s Shape) FS() fstest.MapFS {
	threads := max(1, s.Threads)
	perL3 := max(1, s.Cores)
	perNode := perL3 * max(1, s.L3s)
	perPackage := perNode * max(1, s.Nodes)
	cores := perPackage * max(1, s.Packages)

	// around lists the CPUs of the domain of that many cores which holds the given core.
	around := func(core, size int) string {
		ranges := make([]string, threads)
		for thread := range ranges {
			first := thread*cores + core/size*size
			ranges[thread] = fmt.Sprintf("%d-%d", first, first+size-1)
		}
		return strings.Join(ranges, ",")
	}
	sysfs := fstest.MapFS{}
	put := func(path, text string) {
		sysfs["devices/system/"+path] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	put("cpu/online", around(0, cores))
	for cpu := range cores * threads {
		dir, core := "cpu/cpu"+strconv.Itoa(cpu), cpu%cores
		put(dir+"/topology/thread_siblings_list", around(core, 1))
		put(dir+"/topology/core_siblings_list", around(core, perPackage))
		put(dir+"/cache/index3/level", "3")
		put(dir+"/cache/index3/shared_cpu_list", around(core, perL3))
	}
	put("node/online", fmt.Sprintf("0-%d", cores/perNode-1))
	for node := range cores / perNode {
		put(fmt.Sprintf("node/node%d/cpulist", node), around(node*perNode, perNode))
	}
	return sysfs
}

// Dir writes sysfs into a temporary folder, and returns its path for SHMPI_SYSFS.
func Dir(t testing.TB, sysfs fs.FS) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, sysfs); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Names lists the real machines that Load knows.
var Names = []string{
	"amd-sparse-node-ids",
	"arm-128-cores-4-nodes",
	"arm-no-numa-no-cache-info",
	"intel-2-sockets-smt",
	"intel-4-nodes-interleaved-ids",
	"intel-hybrid-6p-8e",
	"offline-cpu0-and-node0",
}

// A Snapshot is a real machine's /sys, with the online CPUs of each domain as hwloc reads them.
type Snapshot struct {
	FS                        fstest.MapFS
	Cores, L3, NUMA, Packages [][]int
}

// Load reads a snapshot from shared/topologies beside the repository, and skips the test if it is absent.
func Load(t testing.TB, name string) Snapshot {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(source), "../../../../shared/topologies", name+".json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("no snapshot of the machine: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Snapshot
		Sysfs map[string]string
	}
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	file.FS = fstest.MapFS{}
	for path, text := range file.Sysfs {
		file.FS[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return file.Snapshot
}
