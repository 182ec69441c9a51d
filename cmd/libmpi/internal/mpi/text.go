package mpi

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/datatype"
)

// A text is one of the program's strings. C ends it with a NUL; Fortran gives its length, and pads it with blanks.
type text struct {
	address uintptr
	name    string
	length  int
	fortran bool
}

// String drops the blanks around a string of Fortran's.
func (t text) String() string {
	switch {
	case t.fortran:
		return strings.Trim(string(datatype.Memory(t.address, t.length)), " ")
	case t.address == 0:
		raiseNull(t.name)
	}
	return unix.BytePtrToString(at[byte](t.address))
}

// set stores as much of s as fits, and returns how much that was.
func (t text) set(s string) int {
	if t.address == 0 {
		raiseNull(t.name)
	}
	if !t.fortran {
		return copy(datatype.Memory(t.address, len(s)+1), s+"\x00") - 1
	}
	copy(datatype.Memory(t.address, t.length), s+strings.Repeat(" ", t.length))
	return min(len(s), t.length)
}

// setWithin stores as much of s as the room takes, and sets that to what all of it needs. In C, the room counts a NUL.
func (t text) setWithin(room array, s string) {
	nul := number(!t.fortran)
	if room.get() > 0 {
		t.set(cut(s, room.get()-nul))
	}
	room.set(len(s) + nul)
}

func cut(s string, n int) string { return s[:min(len(s), n)] }

// element is one of an array of strings.
func (t text) element(i int) text {
	if t.fortran {
		t.address += uintptr(i * t.length)
	} else {
		t.address = *at[uintptr](t.address + 8*uintptr(i))
	}
	return t
}

// list reads every stride-th string of an array, which may be null, up to the null or blank one that ends it.
func (t text) list(stride int) (all []string) {
	for t.address != 0 {
		s := t.element(len(all) * stride)
		if s.address == 0 || t.fortran && s.String() == "" {
			break
		}
		all = append(all, s.String())
	}
	return all
}

// row reads list i of n. C has an array of arrays, and Fortran a matrix whose rows are the lists.
func (t text) row(i, n int) []string {
	switch {
	case t.address == 0:
		return nil
	case t.fortran:
		return t.element(i).list(n)
	default:
		return t.element(i).list(1)
	}
}
