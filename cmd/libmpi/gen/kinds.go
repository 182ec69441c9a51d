package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A kind is what a parameter is in each language.
type kind struct {
	name     string
	c, large string // its C type, and that in a call ending in _c if it differs
	fortran  string
	read     string // the method of the Go type arguments that reads it
}

const (
	integer = "integer"
	address = "integer(kind=8)"
	text    = "character(len=*)"
	choice  = "type(*)"
	routine = "external"
)

var handles = []string{"Comm", "Datatype", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request", "Session", "Win"}

var kinds = []kind{
	{"int", "int", "", integer, "int"},
	{"index", "int", "", integer, "int"}, // starts at 1 in Fortran
	{"range", "int", "", integer, "int"}, // first, last and stride
	{"bool", "int", "", "logical", "bool"},
	{"count", "int", "MPI_Count", integer, "int"},
	{"disp", "int", "MPI_Aint", integer, "int"},
	{"span", "MPI_Aint", "MPI_Count", address, "int"},
	{"Aint", "MPI_Aint", "", address, "int"},
	{"intAint", "MPI_Aint", "", integer, "int"}, // in the calls of MPI-1
	{"Count", "MPI_Count", "", address, "int"},
	{"Offset", "MPI_Offset", "", address, "int"},
	{"double", "double", "", "double precision", ""},
	{"in", "const void *", "", choice, "address"},
	{"out", "void *", "", choice, "address"},
	{"state", "void *", "", choice, "address"}, // of a generalized request
	{"pointer", "void", "", choice, ""},
	{"value", "void *", "", address, "value"},    // of an attribute, or a callback's state
	{"intvalue", "void *", "", integer, "value"}, // the same in the calls of MPI-1
	{"string", "char", "", text, "text"},
	{"argv", "char **", "", text, "text"},
	{"argvs", "char ***", "", text, "text"},
	{"Status", "MPI_Status", "", integer, ""},
	{"hints", "MPI_Info", "", integer, "hints"}, // an Info that may be null
}

// kindNamed returns the zero kind if there is none.
func kindNamed(name string) kind {
	switch i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); {
	case i >= 0:
		return kinds[i]
	case slices.Contains(handles, name):
		return kind{name, "MPI_" + name, "", integer, strings.ToLower(name)}
	case slices.Contains(toolHandles, name):
		return kind{name, "MPI_" + name, "", integer, "handle"}
	case strings.HasPrefix(name, "{"):
		return kind{name: name, c: strings.Replace(strings.Trim(name, "{}"), "*", " *", 1)}
	case strings.Contains(name, "_function"):
		return kind{name, "MPI_" + name + " *", "", routine, "callback"}
	default:
		return kind{}
	}
}

func (k kind) isHandle() bool {
	return slices.Contains(handles, k.name) || slices.Contains(toolHandles, k.name)
}

func (k kind) cType(large bool) string {
	if large {
		return cmp.Or(k.large, k.c)
	}
	return k.c
}

func (k kind) fortranType(large bool) string {
	if large && k.large != "" {
		return address
	}
	return k.fortran
}

type access byte

const (
	given   access = 0
	result  access = '>'
	changed access = '*'
)

type parameter struct {
	name      string
	kind      kind
	access    access
	array     bool
	unchecked bool
}

func parseParameter(declaration string) (p parameter, err error) {
	words := strings.Fields(declaration)
	if len(words) != 2 {
		return p, fmt.Errorf("%q is not a kind and a name", declaration)
	}
	name := words[0]
	if a := access(name[0]); a == result || a == changed {
		p.access, name = a, name[1:]
	}
	name, p.unchecked = strings.CutSuffix(name, "?")
	name, p.array = strings.CutSuffix(name, "[]")
	if p.name, p.kind = words[1], kindNamed(name); p.kind.name == "" {
		return p, fmt.Errorf("no such kind as %q", name)
	}
	return p, nil
}

// byValue reports whether C passes the parameter itself, where Fortran passes its address.
func (p parameter) byValue() bool {
	return p.access == given && !p.array && p.kind.name != "Status" && slices.Contains([]string{integer, address, "logical"}, p.kind.fortran)
}

// isWritten reports whether the call stores an integer or a handle through the parameter.
func (p parameter) isWritten() bool {
	return p.access != given && p.kind.name != "Status" && p.kind.name != "string"
}

// isWide reports whether the parameter, an integer or a handle, has 64 bits.
func (p parameter) isWide(large, fortran bool) bool {
	if fortran {
		return p.kind.fortranType(large) == address
	}
	return p.kind.cType(large) != "int"
}
