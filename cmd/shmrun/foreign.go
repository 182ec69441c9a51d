package main

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"

	"github.com/shmpi/shmpi/internal/launch"
)

// mostWrapped is how many arguments are looked at as programs, in case the first is a wrapper such as numactl.
const mostWrapped = 8

// foreignNote is empty unless the program is linked to another MPI.
func foreignNote(p launch.Program) string {
	for i, name := range p.Args[:min(len(p.Args), 1+mostWrapped)] {
		path := name
		if i == 0 {
			path = cmp.Or(p.Path, name)
		} else if !filepath.IsAbs(name) {
			path = filepath.Join(p.Dir, name)
		}
		libraries := librariesOf(path)
		if i := slices.IndexFunc(libraries, launch.IsForeign); i >= 0 {
			return launch.ForeignNote(name, libraries[i])
		}
	}
	return ""
}

// librariesOf is nil for anything but a program that is linked dynamically.
func librariesOf(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return nil
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	libraries, _ := file.ImportedLibraries()
	return libraries
}
