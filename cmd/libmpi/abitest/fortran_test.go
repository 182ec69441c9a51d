package abitest

import (
	"path/filepath"
	"testing"
)

func TestFortran(t *testing.T) {
	for _, file := range []string{"header.f", "info.f90", "messages.f90", "collectives.f90", "attributes.f90", "profiler.f90"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			passesOnEachCount(t, compileFortran(t, file, "testdata/fortran/check.f90"))
		})
	}
}

func TestFortran2008(t *testing.T) {
	t.Parallel()
	passesOnEachCount(t, compileFortran(t, "f08.f90", "testdata/fortran/check.f90"), t.TempDir())
}

// Old programs pass buffers of several types to one subroutine. gfortran always warns of that.
func TestFortranMixesBufferTypes(t *testing.T) {
	t.Parallel()
	passes(t, 2, compileFortran(t, "mixed.f", "testdata/fortran/check.f90", "-Wno-error"))
}

// These options change the names of the calls, and of the common blocks that hold the sentinels.
func TestFortranOtherSpellings(t *testing.T) {
	for _, option := range []string{"-fno-underscoring", "-fsecond-underscore"} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			passes(t, 2, compileFortran(t, "hello.f90", option))
		})
	}
}

func TestFortranRemovedNames(t *testing.T) {
	t.Parallel()
	object := compileC(t, "fromfortran", "-c")
	passes(t, 2, compileFortran(t, "legacy.f90", "testdata/fortran/check.f90", object))
}

// The stand-in is gfortran as it was before version 10.
func TestFortranThatRefusesTheMismatchOption(t *testing.T) {
	t.Parallel()
	need(t, "gfortran")
	old := save(t, "old", `case "$*" in *-fallow-argument-mismatch*) exit 1 ;; esac; exec gfortran "$@"`)
	program := filepath.Join(t.TempDir(), "hello")
	succeed(t, "env", "SHMPI_FC=sh "+old, installed(t, "bin/mpif90"), "-o", program, "testdata/fortran/hello.f90")
	passes(t, 2, program)
}
