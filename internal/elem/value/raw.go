package value

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"go/token"
	"reflect"
)

// A raw message is a header, and then the bytes of a string or of a slice's elements.
//
//	header  = rawMark, type, zeros up to a multiple of rawAlign
//	type    = String | Slice, element
//	element = a number's kind | Array, length, element | Struct, count, then for each field: name's length, name, element
//
// Kinds are those of package reflect, in a byte, and lengths and counts are varints. A receiver that has
// the same header takes the bytes as they are. Any other makes the sender's type, and has gob convert it.
const (
	rawMark  = 0x80 // with which no gob stream starts
	rawAlign = 8
)

// A rawType is a string or a slice type whose values travel raw.
type rawType struct {
	header   []byte
	isString bool
	size     int // of an element
}

// newRawType returns nil unless a copy of a value's memory is what gob would make of it.
func newRawType(t reflect.Type) *rawType {
	if hasOwnCoding(t) {
		return nil
	}
	r := &rawType{header: []byte{rawMark, byte(t.Kind())}, isString: t.Kind() == reflect.String, size: 1}
	if !r.isString {
		if t.Kind() != reflect.Slice || !r.describe(t.Elem(), 0) {
			return nil
		}
		r.size = int(t.Elem().Size())
	}
	r.header = append(r.header, make([]byte, -len(r.header)&(rawAlign-1))...)
	return r
}

func hasOwnCoding(t reflect.Type) bool {
	return implements(t, encoderInterfaces) || implements(t, decoderInterfaces)
}

// An element's description is refused past these, so that a garbled one is cheap. Such types go by gob.
const mostRawLevels, largestRawElement = 16, 1 << 30

// describe appends an element to the header, and reports whether it is plain.
func (r *rawType) describe(t reflect.Type, level int) bool {
	if t.Size() == 0 || t.Size() > largestRawElement || level > mostRawLevels || hasOwnCoding(t) {
		return false
	}
	r.header = append(r.header, byte(t.Kind()))
	switch t.Kind() {
	case reflect.Array:
		r.header = binary.AppendUvarint(r.header, uint64(t.Len()))
		return r.describe(t.Elem(), level+1)
	case reflect.Struct:
		r.header = binary.AppendUvarint(r.header, uint64(t.NumField()))
		for field := range t.Fields() {
			r.header = append(binary.AppendUvarint(r.header, uint64(len(field.Name))), field.Name...)
			if !field.IsExported() || !r.describe(field.Type, level+1) { // gob leaves the others out
				return false
			}
		}
		return true
	default:
		return numbers[t.Kind()] != nil
	}
}

var numbers = func() map[reflect.Kind]reflect.Type {
	byKind := map[reflect.Kind]reflect.Type{}
	for _, zero := range []any{
		false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0),
		float32(0), 0.0, complex64(0), 0i,
	} {
		byKind[reflect.TypeOf(zero).Kind()] = reflect.TypeOf(zero)
	}
	return byKind
}()

// describes reports whether data is a value of just this layout.
func (r *rawType) describes(data []byte) bool {
	return bytes.HasPrefix(data, r.header) && (len(data)-len(r.header))%r.size == 0
}

var errGarbled = errors.New("it is garbled")

// rawToGob returns the stream that gob would have made of a raw message's value.
func rawToGob(data []byte) ([]byte, error) {
	t := parseType(bytes.NewBuffer(data[1:]))
	if t == nil {
		return nil, errGarbled
	}
	raw := newRawType(t)
	if raw == nil || !raw.describes(data) {
		return nil, errGarbled
	}
	var stream bytes.Buffer
	err := gob.NewEncoder(&stream).EncodeValue(valueAt(t, alignedCopy(data[len(raw.header):])))
	return stream.Bytes(), err
}

// parseType and parseElement return nil for what makes no type.
func parseType(in *bytes.Buffer) reflect.Type {
	switch kind, _ := in.ReadByte(); reflect.Kind(kind) {
	case reflect.String:
		return reflect.TypeFor[string]()
	case reflect.Slice:
		if element := parseElement(in, 0); element != nil {
			return reflect.SliceOf(element)
		}
	default:
	}
	return nil
}

func parseElement(in *bytes.Buffer, level int) reflect.Type {
	kind, _ := in.ReadByte()
	if reflect.Kind(kind) != reflect.Array && reflect.Kind(kind) != reflect.Struct {
		return numbers[reflect.Kind(kind)]
	}
	n, err := binary.ReadUvarint(in)
	if err != nil || n == 0 || level > mostRawLevels {
		return nil
	}
	if reflect.Kind(kind) == reflect.Struct {
		return parseFields(in, n, level+1)
	}
	element := parseElement(in, level+1)
	if element == nil || n > largestRawElement/uint64(element.Size()) {
		return nil
	}
	return reflect.ArrayOf(int(n), element)
}

func parseFields(in *bytes.Buffer, count uint64, level int) reflect.Type {
	var fields []reflect.StructField
	named := map[string]bool{}
	for range count {
		length, err := binary.ReadUvarint(in)
		if err != nil || length > uint64(in.Len()) {
			return nil
		}
		name := string(in.Next(int(length)))
		t := parseElement(in, level)
		if t == nil || !token.IsIdentifier(name) || !token.IsExported(name) || named[name] { // on which StructOf would panic
			return nil
		}
		named[name], fields = true, append(fields, reflect.StructField{Name: name, Type: t})
	}
	return reflect.StructOf(fields)
}
