// Package elem describes the element type of a buffer by its layout, which is all that two ranks can compare.
package elem

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/fault"
)

// A Code stands for a layout, and is the same in every program. A lone number has its reflect.Kind.
// Anything else has the top bit, then 11 bits of size (0 if it needs more), then 20 bits of hash.
type Code uint32

const (
	byteCode  = Code(reflect.Uint8)
	valueCode = Code(reflect.Interface)
	composite = 1 << 31
	hashBits  = 20
	sizeLimit = 1 << 11
)

// Matches reports whether data of one layout may be received as the other. Bytes match anything.
func (c Code) Matches(other Code) bool { return c == other || c == byteCode || other == byteCode }

func (c Code) String() string {
	switch size := c.size(); {
	case c == byteCode:
		return "bytes"
	case c == valueCode:
		return "an encoded value"
	case c&composite == 0:
		return reflect.Kind(c).String()
	case size == 0:
		return fmt.Sprintf("large structs (layout %05x)", uint32(c)%(1<<hashBits))
	default:
		return fmt.Sprintf("structs of %d bytes (layout %05x)", size, uint32(c)%(1<<hashBits))
	}
}

// size is 0 when the code does not tell.
func (c Code) size() int {
	if c&composite != 0 {
		return int(c>>hashBits) % sizeLimit
	}
	return numberSizes[reflect.Kind(c)]
}

// Amount puts a number of bytes in the layout's own terms, such as "12 float64".
func (c Code) Amount(bytes int) string {
	if size := c.size(); size > 0 && bytes%size == 0 {
		return fmt.Sprintf("%d %v", bytes/size, c)
	}
	return fmt.Sprintf("%d bytes of %v", bytes, c)
}

var numberSizes = map[reflect.Kind]int{
	reflect.Bool: 1, reflect.Int8: 1, reflect.Int16: 2, reflect.Int32: 4, reflect.Int64: 8,
	reflect.Uint8: 1, reflect.Uint16: 2, reflect.Uint32: 4, reflect.Uint64: 8,
	reflect.Float32: 4, reflect.Float64: 8, reflect.Complex64: 8, reflect.Complex128: 16,
}

// A Type is what the library knows of an element type.
type Type struct {
	Code Code
	Size int   // at least 1
	Err  error // why the type cannot be sent, if so
	key  uintptr
	log  uint8 // of Size, rounded down
}

// Count is the number of elements in a length that is given in bytes.
func (t *Type) Count(bytes int) int {
	if t.Size == 1<<(t.log&63) { // a division would be a tenth of a short Recv
		return bytes >> (t.log & 63)
	}
	return bytes / t.Size
}

// Refused is a type with which any call fails, for a reason that only its caller can see.
func Refused(why error) *Type { return &Type{Size: 1, Err: why} }

// Byte is the type of data that has no other.
var Byte = Of[byte]()

// An Encoded is a byte of a value from package value. It has a code of its own, so that it cannot pass for numbers.
type Encoded byte

// Value is the type of Encoded.
var Value = Of[Encoded]()

var (
	known  sync.Map                  // reflect.Type to *Type
	recent [256]atomic.Pointer[Type] // in front of known, which costs as much as a whole Send
)

// Of describes T.
func Of[T any]() *Type {
	key := typeKey[T]()
	cached := &recent[key/32%uintptr(len(recent))]
	if t := cached.Load(); t != nil && t.key == key {
		return t
	}
	t := lookup(reflect.TypeFor[T](), key)
	cached.Store(t)
	return t
}

func lookup(rt reflect.Type, key uintptr) *Type {
	t, ok := known.Load(rt)
	if !ok {
		described := describe(rt)
		described.key, described.log = key, uint8(bits.Len(uint(described.Size))-1)
		t, _ = known.LoadOrStore(rt, described)
	}
	return t.(*Type)
}

func describe(rt reflect.Type) *Type {
	if rt == reflect.TypeFor[Encoded]() {
		return &Type{Code: valueCode, Size: 1}
	}
	var l layout
	size := int(rt.Size())
	if !l.add(rt, 0) {
		return &Type{Size: 1, Err: fault.New(fault.Type, "element type %v holds pointers, which mean nothing to another process: use SendValue, BcastValue or their kin", rt)}
	}
	if size == 0 {
		return &Type{Size: 1, Err: fault.New(fault.Type, "element type %v has size zero", rt)}
	}
	if l[0].count == 1 && numberSizes[l[0].kind] == size {
		return &Type{Code: Code(l[0].kind), Size: size}
	}
	text := binary.AppendUvarint(nil, uint64(size))
	for _, r := range l {
		text = binary.AppendUvarint(binary.AppendUvarint(append(text, byte(r.kind)), uint64(r.offset)), uint64(r.count))
	}
	hash := fnv.New32a()
	hash.Write(text)
	code := composite | Code(hash.Sum32()^hash.Sum32()>>hashBits)%(1<<hashBits)
	if size < sizeLimit {
		code |= Code(size) << hashBits
	}
	return &Type{Code: code, Size: size}
}

// A layout lists the numbers in a type, with neighbours of one kind merged.
type layout []run

type run struct {
	kind          reflect.Kind
	offset, count int
}

// add appends rt, which lies at offset, and reports whether it is free of pointers.
func (l *layout) add(rt reflect.Type, offset int) bool {
	switch kind := rt.Kind(); kind {
	case reflect.Struct:
		for field := range rt.Fields() {
			if !l.add(field.Type, offset+int(field.Offset)) {
				return false
			}
		}
	case reflect.Array:
		for i := range rt.Len() {
			if !l.add(rt.Elem(), offset+i*int(rt.Elem().Size())) {
				return false
			}
		}
	case reflect.Int:
		l.addNumber(reflect.Int64, offset)
	case reflect.Uint, reflect.Uintptr:
		l.addNumber(reflect.Uint64, offset)
	default:
		if numberSizes[kind] == 0 {
			return false
		}
		l.addNumber(kind, offset)
	}
	return true
}

func (l *layout) addNumber(kind reflect.Kind, offset int) {
	if n := len(*l); n > 0 {
		if last := &(*l)[n-1]; last.kind == kind && last.offset+last.count*numberSizes[kind] == offset {
			last.count++
			return
		}
	}
	*l = append(*l, run{kind, offset, 1})
}
