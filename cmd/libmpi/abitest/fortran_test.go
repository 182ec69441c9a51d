package abitest

import "testing"

func TestFortran(t *testing.T) {
	for _, file := range []string{"header.f", "info.f90", "messages.f90", "collectives.f90", "attributes.f90", "profiler.f90"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			passesOnEachCount(t, compileFortran(t, file, "testdata/fortran/check.f90"))
		})
	}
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
