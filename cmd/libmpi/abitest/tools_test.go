package abitest

import (
	"path/filepath"
	"strings"
	"testing"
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
	command := succeed(t, installed(t, "bin/shmpicc"), "-show", cSource("hello"))
	passes(t, 2, compileInShell(t, strings.TrimSpace(command)))
}

func TestCMake(t *testing.T) {
	for language, c := range map[string]struct{ compiler, wrapper, source string }{
		"C":       {"cc", "shmpicc", "c/hello.c"},
		"Fortran": {"gfortran", "shmpifort", "fortran/hello.f90"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			need(t, "cmake", c.compiler)
			build := t.TempDir()
			succeed(t, "cmake", "-S", "testdata/cmake", "-B", build, "-DLANGUAGE="+language, "-DSOURCE=../"+c.source,
				"-DMPI_"+language+"_COMPILER="+installed(t, "bin/"+c.wrapper))
			succeed(t, "cmake", "--build", build)
			passes(t, 2, filepath.Join(build, "hello"))
		})
	}
}
