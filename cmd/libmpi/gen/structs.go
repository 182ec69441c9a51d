package main

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// structs writes Go's structs as C's, each once, and has the C compiler check that it lays them out as Go does.
type structs struct {
	*file
	defined map[reflect.Type]bool
	reached []reflect.Type // through pointers, and so to be defined later
}

// define writes the types, and all that they lead to.
func (s *structs) define(types ...reflect.Type) {
	for s.reached = types; len(s.reached) > 0; {
		t := s.reached[0]
		s.reached = s.reached[1:]
		s.write(t)
	}
}

func (s *structs) write(t reflect.Type) {
	if s.defined[t] {
		return
	}
	s.defined[t] = true
	var members, checks strings.Builder
	end := uintptr(0)
	skipTo := func(offset uintptr) {
		if offset > end {
			fmt.Fprintf(&members, "\tchar hidden_%d[%d];\n", end, offset-end)
		}
	}
	for _, field := range visibleFields(t) {
		skipTo(field.Offset)
		fmt.Fprintf(&members, "\t%s;\n", s.declare(field.Type, snake(field.Name)))
		fmt.Fprintf(&checks, " && offsetof(%s, %s) == %d", tag(t), snake(field.Name), field.Offset)
		end = field.Offset + field.Type.Size()
	}
	skipTo(t.Size())
	s.line("\n%s {\n%s};", tag(t), &members)
	s.line("_Static_assert(sizeof(%s) == %d%s, \"Go has another layout\");", tag(t), t.Size(), &checks)
}

// visibleFields are in the order of their offsets, which count from the start of t even in an embedded struct.
func visibleFields(t reflect.Type) (fields []reflect.StructField) {
	names, partly := views[t.String()]
	if !partly {
		return slices.Collect(t.Fields())
	}
	for _, name := range names {
		field, ok := t.FieldByName(name)
		if !ok {
			panic(fmt.Sprintf("%v has no field %s, which the front uses", t, name))
		}
		for i := 1; i < len(field.Index); i++ {
			field.Offset += t.FieldByIndex(field.Index[:i]).Offset
		}
		fields = append(fields, field)
	}
	slices.SortFunc(fields, func(a, b reflect.StructField) int { return int(a.Offset) - int(b.Offset) })
	return fields
}

func (s *structs) declare(t reflect.Type, name string) string {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return s.declare(t.Elem(), fmt.Sprintf("%s[%d]", name, t.Len()))
	case kind == reflect.Slice:
		return fmt.Sprintf("struct { %s; intptr_t length, capacity; } %s", s.declare(reflect.PointerTo(t.Elem()), "data"), name)
	case kind == reflect.Pointer && t.Elem().Kind() == reflect.Array:
		return s.declare(t.Elem().Elem(), "*"+name)
	case kind == reflect.Pointer:
		return s.declare(t.Elem(), "*"+name)
	case t.PkgPath() == "sync/atomic":
		value, _ := t.FieldByName("v")
		return "_Atomic " + s.declare(value.Type, name)
	case kind == reflect.Struct && name[0] == '*':
		s.reached = append(s.reached, t)
		return tag(t) + " " + name
	case kind == reflect.Struct:
		s.write(t)
		return tag(t) + " " + name
	case kind == reflect.Bool:
		return "_Bool " + name
	case kind == reflect.Int:
		return "intptr_t " + name
	default:
		return kind.String() + "_t " + name
	}
}

// tag turns engine.Comm into struct engine_comm, and front.Comm into struct comm.
func tag(t reflect.Type) string {
	return "struct " + snake(strings.ReplaceAll(strings.TrimPrefix(t.String(), "front."), ".", "_"))
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// snake turns TrueLower into true_lower.
func snake(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")) }
