package affinity

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

func mustRead(t testing.TB, sysfs fs.FS) *Machine {
	t.Helper()
	m, err := Read(sysfs)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func files(texts map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func TestAgreesWithHwloc(t *testing.T) {
	for _, name := range machinetest.Names {
		t.Run(name, func(t *testing.T) {
			snapshot := machinetest.Load(t, name)
			m := mustRead(t, snapshot.FS)
			for level, want := range map[Level][][]int{Core: snapshot.Cores, L3: snapshot.L3, NUMA: snapshot.NUMA, Package: snapshot.Packages} {
				got := m.Domains(level)
				if !slices.EqualFunc(got, want, func(a Set, b []int) bool { return slices.Equal(a, b) }) {
					t.Errorf("%v: got %v, want %v", level, got, want)
				}
			}
			if got := m.DefaultRanks(); got != len(snapshot.Cores) {
				t.Errorf("%d ranks by default on %d cores", got, len(snapshot.Cores))
			}
		})
	}
}

func TestOnlyOnlineFileIsNeeded(t *testing.T) {
	m := mustRead(t, files(map[string]string{cpuDir + "/online": "1-2\n"}))
	got := fmt.Sprint(m.Domains(Core), m.Domains(L3), m.Domains(NUMA), m.Domains(Package))
	if want := "[1 2] [] [1-2] [1-2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadNamesTheBadFile(t *testing.T) {
	if _, err := Read(fstest.MapFS{}); err == nil || !strings.Contains(err.Error(), "cpu/online") {
		t.Errorf("an empty folder: %v", err)
	}
	for _, name := range []string{cpuDir + "/online", cpuFile(1, "topology/thread_siblings_list"), nodeDir + "/node0/cpulist"} {
		sysfs := machinetest.Shape{Cores: 2}.FS()
		sysfs[name].Data = []byte("junk")
		if _, err := Read(sysfs); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("junk in %s: %v", name, err)
		}
	}
}

type countingFS struct {
	fs.FS
	opens int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opens++
	return c.FS.Open(name)
}

func TestReadOpensOneFileForEachDomain(t *testing.T) {
	sysfs := &countingFS{FS: machinetest.Shape{Packages: 2, Nodes: 2, L3s: 2, Cores: 8, Threads: 4}.FS()}
	mustRead(t, sysfs)
	// Two online lists; packages, nodes, L3 groups (with their level) and cores; one try of each speed file.
	if limit := 2 + 2 + 4 + 2*8 + 64 + len(speedFiles); sysfs.opens > limit {
		t.Errorf("%d files opened for 256 CPUs, want at most %d", sysfs.opens, limit)
	}
}

func TestRestrict(t *testing.T) {
	m := mustRead(t, machinetest.Shape{Cores: 4, Threads: 2}.FS())
	part, err := m.Restrict(Set{5, 1, 6})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(part.Domains(Core), part.DefaultRanks(), m.CPUs()); got != "[1,5 6] 2 0-7" {
		t.Errorf("got %s", got)
	}
	if _, err := part.Restrict(Set{1, 2, 3}); err == nil || !strings.Contains(err.Error(), "CPU 2-3") || !strings.Contains(err.Error(), "1,5-6") {
		t.Errorf("CPUs outside the usable set: %v", err)
	}
	if _, err := m.Restrict(nil); err == nil {
		t.Error("an empty set was accepted")
	}
}
