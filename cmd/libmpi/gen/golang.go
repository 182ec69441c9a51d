package main

import (
	"fmt"
	"slices"
	"strings"
)

func (t *table) goConstants(f *file) {
	f.line("// %s\n\npackage mpi\n\nconst (", generated)
	for _, c := range t.constants {
		f.line("MPI_%s = %d", c.name, c.value)
	}
	f.line(")")
	names := func(variable, key string, picks func(constant) bool) {
		f.line("\nvar %s = map[%s]string{", variable, key)
		seen := map[int64]bool{} // a synonym follows the usual name
		for _, c := range t.constants {
			if picks(c) && !seen[c.value] {
				seen[c.value] = true
				f.line("MPI_%s: \"MPI_%[1]s\",", c.name)
			}
		}
		f.line("}")
	}
	names("handleNames", "handle", func(c constant) bool { return slices.Contains(handles, c.kind) })
	names("classNames", "int", func(c constant) bool {
		return c.name == "SUCCESS" || strings.HasPrefix(strings.TrimPrefix(c.name, "T_"), "ERR_")
	})
}

func (t *table) goCalls(f *file) {
	f.line("// %s\n\npackage mpi\n\n// calls has the functions by the numbers that the C and Fortran layers pass.\nvar calls = [...]call{", generated)
	for number, fn := range t.functions {
		if fn.native != "" || fn.is("front-only") {
			continue
		}
		f.text("%d: {name: \"MPI_%s\", ", number, fn.name)
		if fn.is("sends-first") {
			f.WriteString("sendsFirst: true, ")
		}
		if fn.is("anytime") {
			f.WriteString("anytime: true, ")
		}
		subjects := []string{"Comm", "Win", "Session"}
		if fn.is("on-files") {
			subjects = []string{"File"}
			f.WriteString("onFiles: true, ")
		}
		isSubject := func(p parameter) bool { return p.access != result && slices.Contains(subjects, p.kind.name) }
		if i := slices.IndexFunc(fn.parameters, isSubject); i >= 0 && fn.parameters[i].access == given {
			f.text("subject: %d, ", i+1)
		} else if i >= 0 {
			f.text("subject: %d, indirect: true, ", i+1)
		}
		position := func(kind string, a access) int {
			return slices.IndexFunc(fn.parameters, func(p parameter) bool { return p.kind.name == kind && p.access == a && !p.array }) + 1
		}
		if i := position("Errhandler", given); i > 0 && !slices.ContainsFunc(fn.parameters, isSubject) {
			f.text("handler: %d, ", i)
		}
		if i := position("Request", result); i > 0 {
			f.text("request: %d, ", i)
		}
		if fn.is("tool") {
			f.WriteString("tool: true, ")
		}
		f.line("run: func(a arguments) {\n%s\n}},", strings.Join(fn.goBody(), "\n"))
	}
	f.line("}")
}

// goBody finds where the results go, calls the function that does the work, and stores what it returns.
func (fn function) goBody() []string {
	var before, arguments, results, after []string
	if fn.bound != "" {
		arguments = append(arguments, strings.ReplaceAll(fn.bound, "large", fmt.Sprint(fn.large)))
	}
	for i := 0; i < len(fn.parameters); i++ {
		switch p := fn.parameters[i]; {
		case p.kind.fortran == "":
		case p.kind.name == "Comm" && fn.is("collective"):
			before = append(before, fmt.Sprintf("k := collective{comm: a.comm(%d)}", i), fmt.Sprintf("defer k.takeTurn(%t)", !strings.HasPrefix(fn.name, "I")))
			arguments = slices.Insert(arguments, 0, "&k")
		case p.kind.name == "Comm" && fn.is("pending"):
			arguments = append(arguments, fmt.Sprintf("a.pendingComm(%d)", i))
		case p.kind.name == "hints" && fn.is("collective"): // none changes a persistent one
			before = append(before, fmt.Sprintf("a.hints(%d)", i))
		case p.access == result && !p.unchecked && !p.array && p.kind.name != "Status" && p.kind.name != "string":
			before = append(before, fmt.Sprintf("to%d := %s.required()", i, fn.goArray(i)))
			results = append(results, fmt.Sprint("r", i))
			after = append(after, p.goStore(i))
		default:
			argument, n := fn.goArgument(i)
			arguments, i = append(arguments, argument), i+n-1
		}
	}
	call := fmt.Sprintf("%s(%s)", fn.body, strings.Join(arguments, ", "))
	switch {
	case fn.is("collective") && results == nil:
		call += "\nk.run()"
	case fn.is("collective") && strings.Contains(fn.name, "_init"):
		call += "\n" + results[0] + " := k.persist()"
	case fn.is("collective"):
		call += "\n" + results[0] + " := k.start()"
	case results != nil:
		call = strings.Join(results, ", ") + " := " + call
	}
	return slices.Concat(before, []string{call}, after)
}

func (p parameter) goStore(i int) string {
	switch {
	case p.kind.name == "bool":
		return fmt.Sprintf("to%d.set(number(r%[1]d))", i)
	case p.kind.isHandle():
		return fmt.Sprintf("to%d.set(int(r%[1]d))", i)
	default:
		return fmt.Sprintf("to%d.set(r%[1]d)", i)
	}
}

// goArgument reads the n parameters from i on that make one argument.
func (fn function) goArgument(i int) (argument string, n int) {
	p, next := fn.parameters[i], fn.parameters[i+1:]
	is := func(j int, kind string, array bool) bool {
		return j < len(next) && next[j].kind.name == kind && next[j].array == array
	}
	switch buffer := p.kind.read == "address"; {
	case buffer && is(0, "count", false) && is(1, "Datatype", false):
		return fmt.Sprintf("a.data(%d)", i), 3
	case buffer && is(0, "count", true) && is(2, "Datatype", false):
		return fmt.Sprintf("blocks{address: a.address(%d), counts: %s, offsets: %s, datatype: a.handle(%d)}", i, fn.goArray(i+1), fn.goArray(i+2), i+3), 4
	case buffer && is(0, "count", true) && is(2, "Datatype", true):
		return fmt.Sprintf("blocks{address: a.address(%d), counts: %s, offsets: %s, datatypes: %s}", i, fn.goArray(i+1), fn.goArray(i+2), fn.goArray(i+3)), 4
	case p.name == "target_rank" && is(1, "count", false):
		return fmt.Sprintf("a.target(%d)", i), 4
	case p.kind.name == "Status" && p.access == result:
		return fmt.Sprintf("statuses(a.address(%d))", i), 1
	case p.kind.name == "Status":
		return fmt.Sprintf("statuses(a.address(%d)).required()", i), 1
	case p.array, p.access == result && p.unchecked:
		return fn.goArray(i), 1
	case p.access == changed:
		return fn.goArray(i) + ".required()", 1
	case p.kind.name == "string" && p.access == given && !p.unchecked:
		return fmt.Sprintf("a.text(%d, %q).String()", i, p.name), 1
	case p.kind.read == "text":
		return fmt.Sprintf("a.text(%d, %q)", i, p.name), 1
	case p.unchecked:
		return fmt.Sprintf("a.handle(%d)", i), 1
	default:
		return fmt.Sprintf("a.%s(%d)", p.kind.read, i), 1
	}
}

func (fn function) goArray(i int) string {
	p, method := fn.parameters[i], "longs"
	switch {
	case p.kind.name == "index":
		method = "indices"
	case p.kind.isHandle() || p.kind.name == "intvalue" || p.kind.name == "intAint":
		method = "handles"
	case p.kind.cType(fn.large) == "int":
		method = "ints"
	}
	return fmt.Sprintf("a.%s(%d, %q)", method, i, p.name)
}
