package abitest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

const module = "../../.."

var scratch string // outlives each test, because they share one installation

func TestMain(m *testing.M) {
	m.Run()
	if scratch != "" {
		_ = os.RemoveAll(scratch)
	}
}

// need skips the test unless all these programs are there.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

// installed returns the path of a file of the installation, which the first call makes.
func installed(t *testing.T, path string) string {
	t.Helper()
	check.NeedLong(t, "builds the C library")
	need(t, "make", "cc")
	prefix, err := install()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(prefix, path)
}

var install = sync.OnceValues(func() (prefix string, err error) {
	if err := watchSources(); err != nil {
		return "", err
	}
	if scratch, err = os.MkdirTemp("", "abitest"); err != nil {
		return "", err
	}
	fortran, _ := exec.LookPath("gfortran") // if it is empty, make leaves Fortran out
	prefix, build := filepath.Join(scratch, "with space"), filepath.Join(scratch, "build")
	out, err := exec.Command("make", "-C", module, "-j2", "install", "DESTDIR=", "PREFIX="+prefix, "BUILD="+build, "FC="+fortran).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("make install: %w\n%s", err, out)
	}
	return prefix, os.RemoveAll(build) // nothing that is installed may depend on it
})

// watchSources looks at all that make and the compilers will read. Go's test cache
// sees only what this process opens, and would otherwise keep a stale result.
func watchSources() error {
	list := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "..", "../gen", "../../shmrun")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=1"), os.Stderr
	packages, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	folders := strings.Split(strings.TrimSpace(string(packages)), "\n")
	for _, folder := range append(folders, "../c", "../fortran", "../java/mpi", "../install", "testdata/c", "testdata/fortran", "testdata/java", "testdata/cmake") {
		if _, err := os.ReadDir(folder); err != nil { // the cache notes each entry's size and time
			return err
		}
	}
	for _, file := range []string{"Makefile", "go.mod", "examples/java/Offsets.java"} {
		if _, err := os.Stat(filepath.Join(module, file)); err != nil {
			return err
		}
	}
	return nil
}
