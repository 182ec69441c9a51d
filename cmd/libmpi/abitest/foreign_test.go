package abitest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// foreign returns the options that compile and link a program for another implementation of the ABI.
func foreign(t *testing.T) (include string, link []string) {
	t.Helper()
	prefix := os.Getenv("SHMPI_TEST_ABI_PREFIX")
	if prefix == "" {
		t.Skip("SHMPI_TEST_ABI_PREFIX names no other implementation of the standard ABI")
	}
	// That prefix's own mpi.h may be for another ABI.
	header := save(t, "mpi.h", fmt.Sprintf("#include %q\n", filepath.Join(prefix, "include/mpi_abi.h")))
	lib := filepath.Join(prefix, "lib")
	// The new tag, DT_RUNPATH, gives way to LD_LIBRARY_PATH.
	return "-I" + filepath.Dir(header), []string{filepath.Join(lib, "libmpi_abi.so.1"), "-Wl,--enable-new-dtags,-rpath," + lib}
}

// inOurHeader returns the first group of each match, unless the standard ABI lacks that.
func inOurHeader(t *testing.T, pattern string, atLeast int) (found []string) {
	t.Helper()
	header, err := os.ReadFile(installed(t, "include/mpi.h"))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(string(header), -1) {
		if !extra.MatchString(match[1]) {
			found = append(found, match[1])
		}
	}
	if len(found) < atLeast {
		t.Fatalf("mpi.h has %d matches of %s, want at least %d", len(found), pattern, atLeast)
	}
	return found
}

func TestForeignConstants(t *testing.T) {
	t.Parallel()
	include, _ := foreign(t)
	expressions := append(inOurHeader(t, `^(?:#define |\t)(MPI_\w+) `, 350),
		"sizeof(MPI_Aint)", "sizeof(MPI_Count)", "sizeof(MPI_Offset)", "sizeof(MPI_Comm)", "sizeof(MPI_Status)", "_Alignof(MPI_Status)",
		"offsetof(MPI_Status, MPI_SOURCE)", "offsetof(MPI_Status, MPI_TAG)", "offsetof(MPI_Status, MPI_ERROR)")
	var text strings.Builder
	text.WriteString("#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n")
	for _, e := range expressions {
		fmt.Fprintf(&text, "printf(\"%%lld in %%zu bytes\\n\", (long long)(intptr_t)(%s), sizeof(%[1]s));\n", e)
	}
	source := save(t, "constants.c", text.String()+"}\n")
	values := func(include string) []string {
		return strings.Split(succeed(t, compile(t, "cc", include, source)), "\n")
	}
	ours, theirs := values("-I"+installed(t, "include")), values(include)
	for i, e := range expressions {
		if ours[i] != theirs[i] {
			t.Errorf("%s is %s, and in the other header %s", e, ours[i], theirs[i])
		}
	}
}

// C lets a function or a type be declared twice, but only alike.
func TestForeignPrototypes(t *testing.T) {
	t.Parallel()
	include, _ := foreign(t)
	ours := inOurHeader(t, `^((?:typedef )?\w+ P?MPI_\w+\(.*\);)$`, 2*functionsInABI)
	// MPICH gives these two a wide count, where we have an int and a twin ending in _c.
	ours = slices.DeleteFunc(ours, regexp.MustCompile(`MPI_P(send|recv)_init\(`).MatchString)
	compile(t, "cc", include, "-c", save(t, "prototypes.c", "#include <mpi.h>\n"+strings.Join(ours, "\n")+"\n"))
}

func TestForeignProgramsRunWithoutRelinking(t *testing.T) {
	// The first of these checks whose library it has.
	for _, family := range []string{"environment", "messages", "reductions", "attributes"} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			include, link := foreign(t)
			ours := "LD_LIBRARY_PATH=" + installed(t, "lib")
			passes(t, 3, "-x", ours, compile(t, "cc", append([]string{include, cSource(family)}, link...)...))
		})
	}
}
