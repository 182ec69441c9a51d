package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (fn function) inF08() bool {
	deprecated := strings.HasPrefix(fn.name, "Attr_") || strings.HasPrefix(fn.name, "Keyval_")
	return fn.is("f08") || !fn.is("c-only") && !fn.is("extra") && !deprecated
}

func (p parameter) isBuffer() bool { return p.kind.name == "in" || p.kind.name == "out" }

// f08Name is the specific name, which the standard fixes for profilers.
func (fn function) f08Name() string {
	if slices.ContainsFunc(fn.parameters, parameter.isBuffer) {
		return fn.name + "_f08ts"
	}
	return fn.name + "_f08"
}

func (p parameter) f08Declaration(large bool) string {
	kind, shape := p.kind.fortranType(large), ""
	switch name := p.kind.name; {
	case p.isBuffer():
		kind, shape = "type(*), asynchronous, target", "(..)" // or gfortran takes it that no later call can reach the buffer
	case name == "pointer":
		kind = "type(c_ptr)"
	case name == "state":
		kind = address
	case name == "hints":
		kind = "type(MPI_Info)"
	case name == "Status" || p.kind.isHandle():
		kind = "type(MPI_" + name + ")"
	case p.name == "ierror":
		kind += ", optional"
	case name == "range":
		shape = "(3, *)"
	case name == "argv":
		shape = "(*)"
	case name == "argvs":
		shape = "(count, *)"
	}
	if p.array && shape == "" {
		shape = "(*)"
	}
	return fmt.Sprintf("%s :: %s%s", kind, p.name, shape)
}

func (fn function) f08Declarations() (all []string) {
	for _, p := range fn.fortranParameters() {
		all = append(all, p.f08Declaration(fn.large))
	}
	return all
}

// A generic is one name of mpi_f08. A large-count twin shares it with its call, if the two can be told apart.
type generic struct {
	name      string
	specifics []function
}

func (t *table) generics() (all []generic) {
	for _, fn := range t.functions {
		last := len(all) - 1
		switch {
		case !fn.inF08():
		case !fn.large:
			all = append(all, generic{fn.name, []function{fn}})
		case !slices.Equal(fn.f08Declarations(), all[last].specifics[0].f08Declarations()):
			all[last].specifics = append(all[last].specifics, fn)
		case slices.ContainsFunc(fn.parameters, func(p parameter) bool { return p.kind.fortran == routine }):
			all = append(all, generic{fn.name, []function{fn}})
		}
	}
	return all
}

func (t *table) f08Module(f *file) {
	f.line("! %s\nmodule mpi_f08\nuse, intrinsic :: iso_c_binding, only: c_ptr\nimplicit none\nprivate :: c_ptr", generated)
	for _, h := range handles {
		f.line("type, bind(C) :: MPI_%s\n  integer :: MPI_VAL\nend type", h)
	}
	f.line("type, bind(C) :: MPI_Status\n  integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR\n  integer, private :: internal(5)\nend type")
	comparisons := [][2]string{{"==", "same"}, {"/=", "differs"}}
	for _, h := range handles {
		for _, c := range comparisons {
			f.line("interface operator(%s)\n  module procedure %s_%s\nend interface\nprivate :: %[2]s_%[3]s", c[0], c[1], h)
		}
	}
	t.f08Callbacks(f)
	t.fortranConstants(f, true)
	for _, prefix := range []string{"MPI_", "PMPI_"} {
		for _, g := range t.generics() {
			f.line("interface %s%s", prefix, g.name)
			for _, fn := range g.specifics {
				fn.fortranInterface(f, prefix+fn.f08Name(), append([]string{"import"}, fn.f08Declarations()...))
			}
			f.line("end interface")
		}
		f.line(fortranOnly, prefix)
	}
	f.line("contains")
	for _, h := range handles {
		for _, c := range comparisons {
			f.line("elemental logical function %s_%s(a, b)\n  type(MPI_%[2]s), intent(in) :: a, b", c[1], h)
			f.line("  %s_%s = a%%MPI_VAL %s b%%MPI_VAL\nend function", c[1], h, c[0])
		}
	}
	f.line("end module")
}

// f08Callbacks writes the interfaces that differ only in a handle's type, and includes the others.
func (*table) f08Callbacks(f *file) {
	f.line("include 'callbacks.f90'\nabstract interface")
	for _, h := range []string{"Comm", "File", "Session", "Win"} {
		f.line("subroutine MPI_%s_errhandler_function(%s, error_code)\n  import\n  type(MPI_%[1]s) :: %[2]s", h, strings.ToLower(h))
		f.line("  integer :: error_code\nend subroutine")
	}
	for _, h := range []string{"Comm", "Datatype", "Win"} {
		short := strings.Replace(h, "Datatype", "Type", 1)
		const rest = "  import\n  type(MPI_%s) :: object\n  integer :: keyval, ierror\n  integer(kind=8) :: extra_state, %s\nend subroutine"
		f.line("subroutine MPI_%s_copy_attr_function(object, keyval, extra_state, val_in, val_out, flag, ierror)", short)
		f.line(rest, h, "val_in, val_out\n  logical :: flag")
		f.line("subroutine MPI_%s_delete_attr_function(object, keyval, val, extra_state, ierror)", short)
		f.line(rest, h, "val")
	}
	f.line("end interface")
}

func (fn function) f08Wrapper(f *file, number int) {
	// A call that has no datatype keeps the address of its buffer, or only needs that.
	moves := slices.ContainsFunc(fn.parameters, func(p parameter) bool { return p.kind.name == "Datatype" })
	var words, sections []string
	written := 0
	for i, p := range fn.parameters {
		switch {
		case !p.isBuffer():
			words = append(words, p.fortranWord(fn.large))
		case !moves:
			words = append(words, fmt.Sprintf("ADDRESS(%s)", p.name))
		default:
			words, sections = append(words, fmt.Sprintf("BUFFER(%s, %d)", p.name, i)), append(sections, fmt.Sprintf("SECTION(%s, %d)", p.name, i))
			if p.kind.name == "out" {
				written |= 1 << i
			}
		}
	}
	list := strings.Join(words, ", ")
	body := "int code = " + fn.entry(number, list, "FORTRAN | F08")
	if sections != nil {
		body = fmt.Sprintf("int sections = %s; word words[] = {%s}; ", strings.Join(sections, " | "), list) +
			fmt.Sprintf("int code = sections ? shmpi_call(%d, FORTRAN | F08 | sections | %d << WRITTEN_SHIFT, words) : ", number, written) +
			fmt.Sprintf("shmpi_%s(%d, %s, words)", cmp.Or(fn.front, "call"), number, fn.form("FORTRAN | F08"))
	}
	fn.defineInFortran(f, fn.f08Name(), list, body, "if (ierror) *(int *)ierror = code")
}
