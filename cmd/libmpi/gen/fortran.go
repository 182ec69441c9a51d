package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (fn function) inFortran() bool { return !fn.large && !fn.is("c-only") && !fn.is("f08") }

func (fn function) fortranParameters() []parameter {
	list := slices.DeleteFunc(slices.Clone(fn.parameters), func(p parameter) bool { return p.kind.fortran == "" })
	if fn.native == "" && !fn.is("variadic") {
		list = append(list, parameter{name: "ierror", kind: kindNamed("int"), access: result})
	}
	return list
}

// A sentinel is a constant that is an address in C. In Fortran it is a variable in the
// common block shmpi_sentinels, which the layer knows by its offset.
type sentinel struct {
	name, kind, shape string
	bytes             int
}

// sentinels are in the block's order, which needs no padding.
func (t *table) sentinels() (all []sentinel) {
	for _, c := range t.constants {
		switch {
		case c.kind == "void*":
			all = append(all, sentinel{c.name, integer, "", 4})
		case c.name == "STATUSES_IGNORE":
			all = append(all, sentinel{c.name, integer, "(8,1)", 32})
		case c.kind == "int*" || c.kind == "MPI_Status*":
			all = append(all, sentinel{c.name, integer, "(8)", 32})
		case c.kind == "char**":
			all = append(all, sentinel{c.name, "character", "(1)", 1})
		case c.kind == "char***":
			all = append(all, sentinel{c.name, "character", "(1,1)", 1})
		}
	}
	slices.SortStableFunc(all, func(a, b sentinel) int { return b.bytes - a.bytes })
	return all
}

// fortranConstants writes lines that are valid in fixed form and in free form, unless they are for mpi_f08.
func (t *table) fortranConstants(f *file, f08 bool) {
	line := func(layout string, args ...any) { f.line("      "+layout, args...) }
	parameter := func(kind, name string, value any) {
		line("%s MPI_%s", kind, name)
		line("parameter (MPI_%s=%v)", name, value)
	}
	for _, s := range t.sentinels() {
		if f08 && strings.HasPrefix(s.name, "STATUS") {
			s.kind, s.shape = "type(MPI_Status)", map[string]string{"STATUSES_IGNORE": "(1)"}[s.name]
		}
		line("%s MPI_%s%s", s.kind, s.name, s.shape)
		line("common /shmpi_sentinels/ MPI_%s", s.name)
	}
	for _, c := range t.constants {
		switch {
		case strings.HasPrefix(c.name, "T_") || strings.HasPrefix(c.name, "F_"):
		case f08 && (c.kind == "MPI_Copy_function*" || c.kind == "MPI_Delete_function*"): // deprecated
		case f08 && strings.Contains(c.kind, "_function"):
			line("procedure(%s) :: MPI_%s", strings.TrimSuffix(c.kind, "*"), c.name)
		case f08 && slices.Contains(handles, c.kind):
			line("type(MPI_%s), parameter :: MPI_%s = MPI_%[1]s(%[3]d)", c.kind, c.name, c.value)
		case strings.HasSuffix(c.kind, "_function*"):
			line("external MPI_%s", c.name)
		case strings.HasSuffix(c.kind, "*"):
		case c.kind == "Offset":
			parameter(address, c.name, c.value)
		case strings.HasPrefix(c.name, "MAX_") && c.name != "MAX_INFO_VAL": // C's lengths count a NUL
			parameter(integer, c.name, c.value-1)
		default:
			parameter(integer, c.name, c.value)
		}
	}
	for _, c := range []constant{
		{name: "STATUS_SIZE", value: 8}, {name: "SOURCE", value: 1}, {name: "TAG", value: 2}, {name: "ERROR", value: 3},
		{name: "INTEGER_KIND", value: 4}, {name: "ADDRESS_KIND", value: 8}, {name: "OFFSET_KIND", value: 8}, {name: "COUNT_KIND", value: 8},
	} {
		parameter(integer, c.name, c.value)
	}
	parameter("logical", "SUBARRAYS_SUPPORTED", fmt.Sprintf(".%t.", f08))
	parameter("logical", "ASYNC_PROTECTS_NONBLOCKING", fmt.Sprintf(".%t.", f08))
}

func (t *table) fortranHeader(f *file) {
	f.line("! %s", generated)
	t.fortranConstants(f, false)
	for _, fn := range t.functions {
		if fn.native != "" {
			f.line("      %s MPI_%s, PMPI_%[2]s", kindNamed(fn.native).fortran, fn.name)
			f.line("      external MPI_%s, PMPI_%[1]s", fn.name)
		}
	}
}

func (t *table) fortranModule(f *file) {
	f.line("! %s\nmodule mpi\nimplicit none", generated)
	t.fortranConstants(f, false)
	f.line("interface")
	for _, fn := range t.functions {
		if fn.inFortran() && !fn.is("extra") { // a program may have its own stand-in for a removed name
			fn.fortranInterface(f, "MPI_"+fn.name, fn.fortranDeclarations())
			fn.fortranInterface(f, "PMPI_"+fn.name, fn.fortranDeclarations())
		}
	}
	f.line("end interface")
	f.line(fortranOnly, "MPI_")
	f.line(fortranOnly, "PMPI_")
	f.line("end module")
}

// fortranOnly has the calls of c/fortran.c that both modules declare.
const fortranOnly = `interface %[1]sSizeof
subroutine %[1]sSizeof_f08ts(x, size, ierror)
  type(*) :: x(..)
  integer :: size
  integer, optional :: ierror
end subroutine
end interface
interface %[1]sF_sync_reg
subroutine %[1]sF_sync_reg_f08ts(buf)
  type(*), asynchronous :: buf(..)
end subroutine
end interface`

func (fn function) fortranDeclarations() (all []string) {
	for _, p := range fn.fortranParameters() {
		shape := ""
		if p.array || slices.Contains([]string{"Status", "argv", "argvs"}, p.kind.name) || p.kind.fortran == choice {
			shape = "(*)"
		}
		// The standard's text gives the count of a partition 64 bits, and its ABI 32.
		if p.kind.fortran == choice || p.kind.name == "count" && fn.section == "Partitioned messages" {
			all = append(all, "!GCC$ ATTRIBUTES NO_ARG_CHECK :: "+p.name)
		}
		all = append(all, fmt.Sprintf("%s :: %s%s", p.kind.fortran, p.name, shape))
	}
	return all
}

func (fn function) fortranInterface(f *file, name string, declarations []string) {
	result, unit := "", "subroutine"
	if fn.native != "" {
		result, unit = kindNamed(fn.native).fortran+" ", "function"
	}
	names := each(fn.fortranParameters(), func(p parameter) string { return p.name })
	f.line("%s%s %s(%s)", result, unit, name, strings.ReplaceAll(names, ", ", ", &\n    "))
	for _, declaration := range declarations {
		f.line("  %s", declaration)
	}
	f.line("end %s", unit)
}

func (t *table) fortranLayer(f *file) {
	t.layerPreamble(f)
	f.line("#include \"f08.h\"")
	var cases, ignored []string
	offset := 0
	for _, s := range t.sentinels() {
		cases = append(cases, fmt.Sprintf("\tcase %d: return (word)MPI_%s;", offset, s.name))
		if strings.HasPrefix(s.name, "STATUS") {
			ignored = append(ignored, fmt.Sprintf("\tMPI_F_%s = (MPI_Fint *)(shmpi_sentinels_ + %d);", s.name, offset))
		}
		offset += s.bytes
	}
	f.line("\nSENTINELS(%d)\nCONVERSIONS\n", offset)
	f.line("__attribute__((constructor)) static void show_sentinels(void) {\n%s\n}\n", strings.Join(ignored, "\n"))
	f.line("static word pointer(void *p) {\n\tswitch (sentinel_offset(p)) {\n%s\n\t}\n\treturn (word)p;\n}", strings.Join(cases, "\n"))
	for number, fn := range t.functions {
		if fn.inFortran() {
			fn.fortranWrapper(f, number)
		}
		if fn.inF08() {
			fn.f08Wrapper(f, number)
		}
	}
}

func (fn function) fortranWrapper(f *file, number int) {
	words := each(fn.parameters, func(p parameter) string { return p.fortranWord(false) })
	fn.defineInFortran(f, fn.name, words, "int code = "+fn.entry(number, words, "FORTRAN"), "*(int *)ierror = code")
}

// defineInFortran writes a C function for Fortran to call. Unless it is native, it makes the call and reports the code.
func (fn function) defineInFortran(f *file, name, words, call, report string) {
	list := each(fn.fortranParameters(), func(p parameter) string { return "void *" + p.name })
	for _, p := range fn.parameters {
		if p.kind.fortran == text {
			list += ", size_t " + p.name + "_length"
		}
	}
	lower, result, body := strings.ToLower(name), "void", call+"; "+report
	if fn.native != "" {
		result, body = fn.cResult(), fmt.Sprintf("return %s(%s)", strings.ToLower(fn.name), words)
	} else if fn.is("variadic") {
		body = call + "; (void)code"
	}
	f.line("\n%s pmpi_%s_(%s) { %s; }", result, lower, cmp.Or(list, "void"), body)
	f.line("SPELLINGS(%s, %s);", lower, strings.ToUpper(lower))
}

// fortranWord is what C would have passed. The Go side knows how Fortran's strings and arrays of handles differ.
func (p parameter) fortranWord(large bool) string {
	switch {
	case p.kind.fortran == "":
		return "0"
	case p.kind.fortran == text:
		return fmt.Sprintf("TEXT(pointer(%s), %[1]s_length)", p.name)
	case strings.HasPrefix(p.kind.name, "Datarep_conversion"):
		return fmt.Sprintf("conversion(%s)", p.name)
	case !p.byValue():
		return fmt.Sprintf("pointer(%s)", p.name)
	case p.kind.fortranType(large) == address:
		return "*(int64_t *)" + p.name
	default:
		return "*(int *)" + p.name
	}
}
