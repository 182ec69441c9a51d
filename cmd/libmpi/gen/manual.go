package main

import (
	"slices"
	"strings"
)

func (t *table) manual(f *file) {
	all := slices.Concat(t.functions, conversions())
	extra := slices.DeleteFunc(slices.Clone(all), func(fn function) bool { return !fn.is("extra") })
	all = slices.DeleteFunc(all, func(fn function) bool { return fn.is("extra") })
	f.line("<!-- %s -->\n\n# The calls of the C and Fortran library\n", generated)
	f.line("All %d functions of the MPI 5.0 standard ABI work, within [these limits](c-fortran.md#limits).", len(all))
	f.line("Names leave out `MPI_`. A `*` marks a call whose large-count twin, ending in `_c`, is included.")
	f.line("\n## The standard ABI")
	listCalls(f, all)
	f.line("\n## These work too, though the standard ABI lacks them")
	listCalls(f, extra)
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
