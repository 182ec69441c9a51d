package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A program of another MPI finds no launcher that it knows, so each of its ranks runs as a job of its own.

// IsForeign reports whether a file's name is that of another MPI's library. The standard ABI's could be ours.
func IsForeign(library string) bool {
	stem, _, _ := strings.Cut(filepath.Base(library), ".so")
	switch stem {
	case "libmpi", "libmpifort", "libmpicxx", "libmpi_cxx", "libopen-pal":
		return true
	}
	return strings.HasPrefix(stem, "libmpich") || strings.HasPrefix(stem, "libmpi_") && stem != "libmpi_abi"
}

// ForeignNote is the warning about a program that has such a library.
func ForeignNote(program, library string) string {
	return fmt.Sprintf("%s uses another MPI (%s), so each rank will believe that it is alone: rebuild it with shmpicc or shmpifort, or use that MPI's launcher", program, filepath.Base(library))
}

// loadedForeign returns such a library that a process or a descendant has loaded, if any.
func loadedForeign(pid int) string {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // it may have ended
	for line := range strings.Lines(string(maps)) {
		if i := strings.LastIndexByte(line, '/'); i >= 0 && IsForeign(line[i:]) {
			return strings.TrimSpace(line[i:])
		}
	}
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for word := range strings.FieldsSeq(string(children)) {
		if child, err := strconv.Atoi(word); err == nil {
			if library := loadedForeign(child); library != "" {
				return library
			}
		}
	}
	return ""
}
