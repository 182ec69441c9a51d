package abitest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// Only a shell undoes the quoting of the space in the prefix, as it does in a makefile's recipe.
func compileInShell(t *testing.T, command string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	succeed(t, "sh", "-c", command+` -o "$0"`, program)
	return program
}

func TestPkgConfig(t *testing.T) {
	t.Parallel()
	need(t, "pkg-config")
	flags := succeed(t, "env", "PKG_CONFIG_PATH="+installed(t, "lib/pkgconfig"), "pkg-config", "--cflags", "--libs", "shmpi")
	passes(t, 2, compileInShell(t, "cc "+cSource("hello")+" "+strings.TrimSpace(flags)))
}

func TestWrapperShowsItsCommand(t *testing.T) {
	t.Parallel()
	show := func(arguments ...string) string {
		return strings.TrimSpace(succeed(t, append([]string{installed(t, "bin/mpicc")}, arguments...)...))
	}
	source := cSource("hello")
	for _, command := range []string{
		show("-show", source), show("--showme", source), show("-link_info", source),
		strings.Join([]string{show("--showme:command"), show("--showme:compile"), source, show("--showme:link")}, " "),
		strings.Join([]string{show("-compile-info"), source, show("-show-link-info")}, " "),
	} {
		passes(t, 2, compileInShell(t, command))
	}
}

// withPath runs a command that can find the installation in no other way.
func withPath(t *testing.T, command ...string) {
	t.Helper()
	succeed(t, append([]string{"env", "PATH=" + installed(t, "bin") + ":" + os.Getenv("PATH")}, command...)...)
}

func TestUsualNames(t *testing.T) {
	t.Parallel()
	need(t, "c++", "gfortran")
	for name, compiler := range map[string]string{"mpicc": "cc", "mpicxx": "c++", "mpic++": "c++", "mpifort": "gfortran", "mpif90": "gfortran", "mpif77": "gfortran"} {
		check.Equal(t, succeed(t, installed(t, "bin/"+name), "-showme:command"), compiler+"\n")
	}
}

func TestCMake(t *testing.T) {
	for language, c := range map[string]struct{ compiler, source string }{
		"C":       {"cc", "c/hello.c"},
		"CXX":     {"c++", "c/throws.cc"},
		"Fortran": {"gfortran", "fortran/hello.f90"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			need(t, "cmake", c.compiler)
			build := t.TempDir()
			withPath(t, "cmake", "-S", "testdata/cmake", "-B", build, "-DLANGUAGE="+language, "-DSOURCE=../"+c.source)
			succeed(t, "cmake", "--build", build)
			passes(t, 2, filepath.Join(build, "hello"))
		})
	}
}
