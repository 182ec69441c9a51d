package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const cPreamble = `#ifndef SHMPI_MPI_H
#define SHMPI_MPI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset;
typedef int64_t MPI_Count;
typedef int MPI_Fint;

typedef struct {
	int MPI_SOURCE, MPI_TAG, MPI_ERROR;
	int MPI_internal[5];
} MPI_Status;

/* What Fortran passes for MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE. */
extern MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;

typedef MPI_Status MPI_F08_status;
#define MPI_F08_STATUS_IGNORE ((MPI_F08_status *)MPI_F_STATUS_IGNORE)
#define MPI_F08_STATUSES_IGNORE ((MPI_F08_status *)MPI_F_STATUSES_IGNORE)
`

var toolHandles = []string{"T_enum", "T_cvar_handle", "T_pvar_handle", "T_pvar_session", "T_event_registration", "T_event_instance"}

func (t *table) cHeader(f *file) {
	f.line("/* %s */\n\n/* shmpi's header for the MPI 5.0 standard ABI. */\n%s", generated, cPreamble)
	for _, name := range slices.Concat(handles, toolHandles) {
		f.line("typedef struct MPI_ABI_%s *MPI_%[1]s;", name)
	}
	f.line("")
	for i, c := range t.constants {
		enum, isEnum := strings.CutPrefix(c.kind, "enum ")
		switch {
		case isEnum:
			if t.constants[i-1].kind != c.kind {
				f.line("typedef enum MPI_%s {", enum)
			}
			if f.line("\tMPI_%s = %d,", c.name, c.value); t.constants[i+1].kind != c.kind {
				f.line("} MPI_%s;", enum)
			}
		case strings.HasSuffix(c.kind, "*"):
			f.line("#define MPI_%s ((%s)%d)", c.name, c.kind, c.value)
		case c.kind != "":
			f.line("#define MPI_%s ((MPI_%s)%d)", c.name, c.kind, c.value)
		case c.value < 0:
			f.line("#define MPI_%s (%d)", c.name, c.value)
		default:
			f.line("#define MPI_%s %d", c.name, c.value)
		}
	}
	f.line("")
	for _, c := range t.callbacks {
		f.line("typedef %s MPI_%s(%s);", c.result, c.name, c.parameters)
	}
	for _, prefix := range []string{"MPI_", "PMPI_"} {
		f.line("")
		for _, fn := range slices.Concat(t.functions, conversions()) {
			f.line("%s;", fn.cPrototype(prefix))
		}
	}
	f.line("\n#ifdef __cplusplus\n}\n#endif\n\n#endif")
}

// conversions are the toint and fromint calls, and c2f and f2c, which are their older names. Every handle fits in an int, so they are casts.
func conversions() (all []function) {
	for _, names := range []struct {
		to, from, section string
		flags             []string
	}{{"_toint", "_fromint", "Handles as integers", nil}, {"_c2f", "_f2c", "Between C and Fortran", []string{"extra"}}} {
		for _, h := range handles {
			conversion := func(suffix, from, to string) function {
				return function{
					name: strings.Replace(h, "Datatype", "Type", 1) + suffix, section: names.section, flags: names.flags,
					native: to, parameters: []parameter{{name: strings.ToLower(h), kind: kindNamed(from)}},
				}
			}
			all = append(all, conversion(names.to, h, "int"), conversion(names.from, "int", h))
		}
	}
	return all
}

func (fn function) cResult() string { return kindNamed(cmp.Or(fn.native, "int")).c }

func (fn function) cPrototype(prefix string) string {
	list := each(fn.parameters, func(p parameter) string { return p.cDeclaration(fn.large) })
	if fn.is("variadic") {
		list += ", ..."
	}
	return fmt.Sprintf("%s %s%s(%s)", fn.cResult(), prefix, fn.name, cmp.Or(list, "void"))
}

func each(parameters []parameter, text func(parameter) string) string {
	var texts []string
	for _, p := range parameters {
		texts = append(texts, text(p))
	}
	return strings.Join(texts, ", ")
}

func (p parameter) cDeclaration(large bool) string {
	c, qualifier := p.kind.cType(large), ""
	if p.access == given {
		qualifier = "const "
	}
	switch {
	case p.kind.name == "range":
		return fmt.Sprintf("int %s[][3]", p.name)
	case strings.HasSuffix(c, "*"):
		return c + p.name
	case p.array && p.kind.name != "Status" && !strings.HasSuffix(p.name, "weights"): // a compiler takes a sentinel there for an empty array
		return fmt.Sprintf("%s%s %s[]", qualifier, c, p.name)
	case p.array || p.access != given || p.kind.name == "Status" || p.kind.name == "string":
		return fmt.Sprintf("%s%s *%s", qualifier, c, p.name)
	default:
		return c + " " + p.name
	}
}

func (t *table) layerPreamble(f *file) {
	f.line("/* %s */\n\n#include \"mpi.h\"\n#include \"layer.h\"\n", generated)
	for _, fn := range t.functions {
		if fn.front != "" {
			f.line("FRONT(%s);", fn.front)
		}
	}
}

// entry is the expression that hands a call's words to the front, or straight on to Go.
func (fn function) entry(number int, words, language string) string {
	return fmt.Sprintf("shmpi_%s(%d, %s, (word[]){%s})", cmp.Or(fn.front, "call"), number, fn.form(language), cmp.Or(words, "0"))
}

// form adds to the bits for a language, which are 0 for C.
func (fn function) form(language string) string {
	if i := slices.IndexFunc(fn.parameters, parameter.isWritten); i >= 0 && fn.front != "" && fn.parameters[i].isWide(fn.large, language != "0") {
		return language + " | WIDE"
	}
	return language
}

func (t *table) cLayer(f *file) {
	t.layerPreamble(f)
	f.line("\n/* Fortran's library sets these when it is loaded. */\nMPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;")
	define := func(fn function, value string) {
		f.line("\n%s { return %s; }", fn.cPrototype("PMPI_"), value)
		f.line("WEAK_TWIN(MPI_%s, PMPI_%[1]s);", fn.name)
	}
	for number, fn := range t.functions {
		if fn.native != "" {
			define(fn, fmt.Sprintf("%s(%s)", strings.ToLower(fn.name), each(fn.parameters, func(p parameter) string { return p.name })))
			continue
		}
		words := each(fn.parameters, func(p parameter) string { return "(word)" + p.name })
		define(fn, fn.entry(number, words, "0"))
	}
	for _, fn := range conversions() {
		define(fn, fmt.Sprintf("(%s)(word)%s", fn.cResult(), fn.parameters[0].name))
	}
}
