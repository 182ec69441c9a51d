package main

import (
	"slices"
	"strings"
)

const javaPreamble = `package mpi;

import java.lang.invoke.MethodHandle;

/** The constants and functions of the C library. Each function is linked at its first call. */
final class Abi {
	private Abi() {}
`

// javaLayer writes the class Abi. Handles and addresses are longs there.
func (t *table) javaLayer(f *file) {
	f.line("// %s\n\n%s", generated, javaPreamble)
	for _, c := range t.constants {
		kind := "long"
		if c.kind == "" {
			kind = "int"
		}
		f.line("\tstatic final %s MPI_%s = %d;", kind, c.name, c.value)
	}
	for _, fn := range t.functions {
		if fn.servesJava() {
			fn.javaDowncall(f)
		}
	}
	f.line("}")
}

// servesJava leaves out the families for which package mpi has no class.
func (fn function) servesJava() bool {
	lacksClass := func(p parameter) bool { return p.kind.name == "Win" || p.kind.name == "Session" }
	return !fn.large && !slices.ContainsFunc([]string{"extra", "tool", "on-files"}, fn.is) && !slices.ContainsFunc(fn.parameters, lacksClass)
}

func (fn function) javaDowncall(f *file) {
	result := map[string]string{"": "int", "double": "double", "Aint": "long"}[fn.native]
	declarations := each(fn.parameters, func(p parameter) string { return p.javaType() + " " + p.name })
	words := each(fn.parameters, parameter.javaWord)
	f.line("\n\tprivate static final class %s {", fn.name)
	f.line("\t\tstatic final MethodHandle HANDLE = Library.link(\"MPI_%s\", %s.class, %d);\n\t}", fn.name, result, len(fn.parameters))
	f.line("\n\tstatic %s MPI_%s(%s) {", result, fn.name, declarations)
	if fn.is("waits") {
		f.line("\t\tif (Thread.currentThread().isVirtual()) return Library.callAside(%s);", strings.TrimSuffix(fn.name+".HANDLE, "+words, ", "))
	}
	f.line("\t\ttry {\n\t\t\treturn (%s) %s.HANDLE.invokeExact(%s);", result, fn.name, words)
	f.line("\t\t} catch (Throwable thrown) {\n\t\t\tthrow Library.unchecked(thrown);\n\t\t}\n\t}")
}

func (p parameter) javaType() string {
	switch {
	case p.access != given || p.array || p.kind.c != "int":
		return "long"
	case p.kind.name == "bool":
		return "boolean"
	default:
		return "int"
	}
}

// javaWord is the parameter as the long that a downcall takes.
func (p parameter) javaWord() string {
	switch p.javaType() {
	case "boolean":
		return p.name + " ? 1L : 0L"
	case "int":
		return "(long) " + p.name
	default:
		return p.name
	}
}
