package value

import (
	"encoding"
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// gob recurses, so a value with a cycle, or just a very deep one, would overflow the stack, which ends the process.
// A value whose type allows that is therefore surveyed first.

// mostLevels bounds a value's depth. A struct is one level, and a slice, array, map or interface two. gob takes up to
// 400 B of stack for a level, under the race detector, and a goroutine's stack can grow to 512 MiB. Only tests change it.
var mostLevels = 1 << 20

// Only below this level does a survey look for cycles, which has a cost.
const innocentLevels = 100

var (
	errTooDeep = fmt.Errorf("it is too deep: more than %d levels", mostLevels)
	errCycle   = errors.New("it has a cycle, and so is too deep")
)

// A nesting says where gob can recurse without bound in a value of some type.
type nesting struct {
	unbounded bool
	fields    []int // of a struct, those that are unbounded
}

var nestings sync.Map // reflect.Type to *nesting

func nestingOf(t reflect.Type) *nesting { return nestingWithin(t, nil) }

func nestingWithin(t reflect.Type, outer []reflect.Type) *nesting {
	if known, ok := nestings.Load(t); ok {
		return known.(*nesting)
	}
	if slices.Contains(outer, t) {
		return &nesting{unbounded: true}
	}
	n, outer := new(nesting), append(outer, t)
	switch kind := t.Kind(); {
	case kind == reflect.Interface:
		n.unbounded = true
	case implements(t, encoderInterfaces):
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
		n.unbounded = nestingWithin(t.Elem(), outer).unbounded
	case kind == reflect.Map:
		n.unbounded = nestingWithin(t.Key(), outer).unbounded || nestingWithin(t.Elem(), outer).unbounded
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() && nestingWithin(field.Type, outer).unbounded {
				n.unbounded, n.fields = true, append(n.fields, field.Index[0])
			}
		}
	}
	nestings.Store(t, n)
	return n
}

// gob leaves a type with one of these to its own methods.
var (
	encoderInterfaces = []reflect.Type{reflect.TypeFor[gob.GobEncoder](), reflect.TypeFor[encoding.BinaryMarshaler]()}
	decoderInterfaces = []reflect.Type{reflect.TypeFor[gob.GobDecoder](), reflect.TypeFor[encoding.BinaryUnmarshaler]()}
)

func implements(t reflect.Type, interfaces []reflect.Type) bool {
	return slices.ContainsFunc(interfaces, func(i reflect.Type) bool { return t.Implements(i) || reflect.PointerTo(t).Implements(i) })
}

// A survey goes where gob would, as far as types are unbounded.
type survey struct {
	definesTypes bool               // an interface holds a type that gob has to define
	path         map[reference]bool // to the value at hand
}

// A reference is the identity of a pointer, a slice or a map.
type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// walk and the methods that it calls keep their frames well below gob's.
func (s *survey) walk(v reflect.Value, level int) error {
	if level > mostLevels {
		return errTooDeep
	}
	n := nestingOf(v.Type())
	if !n.unbounded {
		return nil
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, i := range n.fields {
			if err := s.walk(v.Field(i), level+1); err != nil {
				return err
			}
		}
		return nil
	case reflect.Array:
		return s.walkElements(v, level+2)
	case reflect.Interface:
		return s.walkInterface(v, level+2)
	default:
		return s.follow(v, level)
	}
}

func (s *survey) follow(v reflect.Value, level int) (err error) {
	if v.IsNil() {
		return nil
	}
	if level > innocentLevels && !s.enter(v) {
		return errCycle
	}
	switch {
	case v.Kind() == reflect.Slice:
		err = s.walkElements(v, level+2)
	case v.Kind() == reflect.Map:
		err = s.walkMap(v, level+2)
	case v.Elem().Kind() == reflect.Pointer: // or a ring of pointers alone would never get deeper
		err = s.walk(v.Elem(), level+1)
	default:
		err = s.walk(v.Elem(), level)
	}
	if level > innocentLevels {
		s.leave(v)
	}
	return err
}

func referenceOf(v reflect.Value) reference {
	r := reference{typ: v.Type(), address: v.Pointer()}
	if v.Kind() == reflect.Slice {
		r.length = v.Len()
	}
	return r
}

// enter adds v to the path, unless it is there already.
func (s *survey) enter(v reflect.Value) bool {
	if s.path == nil {
		s.path = map[reference]bool{}
	}
	before := len(s.path)
	s.path[referenceOf(v)] = true
	return len(s.path) > before
}

//go:noinline
func (s *survey) leave(v reflect.Value) { delete(s.path, referenceOf(v)) }

func (s *survey) walkElements(v reflect.Value, level int) (err error) {
	for i := 0; i < v.Len() && err == nil; i++ {
		err = s.walk(v.Index(i), level)
	}
	return err
}

func (s *survey) walkMap(v reflect.Value, level int) (err error) {
	keysNest := nestingOf(v.Type().Key()).unbounded
	for entry := v.MapRange(); err == nil && entry.Next(); {
		if err = s.walk(entry.Value(), level); err == nil && keysNest {
			err = s.walk(entry.Key(), level)
		}
	}
	return err
}

func (s *survey) walkInterface(v reflect.Value, level int) error {
	if v.IsNil() {
		return nil
	}
	// gob knows the predeclared numbers, bool and string from the start.
	t := v.Elem().Type()
	s.definesTypes = s.definesTypes || t.PkgPath() != "" || t.Name() == ""
	return s.walk(v.Elem(), level)
}
