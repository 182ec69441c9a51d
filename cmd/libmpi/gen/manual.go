package main

import (
	"slices"
	"strings"
)

func (t *table) manual(f *file) {
	all := slices.Concat(t.functions, conversions())
	extra := slices.DeleteFunc(slices.Clone(all), func(fn function) bool { return !fn.is("extra") })
	all = slices.DeleteFunc(all, func(fn function) bool { return fn.is("extra") })
	unsupported := func(fn function) bool { return fn.is("unsupported") }
	working := slices.DeleteFunc(slices.Clone(all), unsupported)
	f.line("<!-- %s -->\n\n# The calls of the C and Fortran library\n", generated)
	f.line("Of the %d functions of the MPI 5.0 standard ABI, %d work, within [these limits](c-fortran.md#limits).", len(all), len(working))
	f.line("Names leave out `MPI_`. A `*` marks a call whose large-count twin, ending in `_c`, is included.")
	f.line("\n## These work")
	listCalls(f, working)
	f.line("\n## These work too, though the standard ABI lacks them")
	listCalls(f, extra)
	f.line("\n## These raise `MPI_ERR_UNSUPPORTED_OPERATION`")
	listCalls(f, slices.DeleteFunc(all, func(fn function) bool { return !unsupported(fn) }))
}

func listCalls(f *file, functions []function) {
	var sections []string
	names := map[string][]string{}
	for _, fn := range functions {
		list, seen := names[fn.section]
		if !seen {
			sections = append(sections, fn.section)
		}
		if fn.large {
			list[len(list)-1] += `\*`
		} else {
			names[fn.section] = append(list, "`"+fn.name+"`")
		}
	}
	f.line("\n| Family | Calls |\n|---|---|")
	for _, section := range sections {
		f.line("| %s | %s |", section, strings.Join(names[section], ", "))
	}
}
