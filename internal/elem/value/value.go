// Package value turns Go values of any shape into bytes that travel, and back.
//
// Strings and slices of plain elements travel as they lie in memory (raw.go), and all else as a stream of encoding/gob
// (gob.go). Either way a message stands alone: it may be received out of order, by any number of ranks, or be passed on unread.
// And either way it decodes into the types, and to the results, that gob's rules give, except that a raw -0 keeps its sign in a field too.
package value

import (
	"bytes"
	"reflect"
	"slices"
	"sync"

	"github.com/shmpi/shmpi/internal/fault"
)

// A codec is what is worked out once for each type.
type codec struct {
	raw      *rawType // nil unless the type travels raw
	nests    bool     // its values have no bound on their depth
	encoders sync.Pool
}

var codecs sync.Map // reflect.Type to *codec

func codecOf(t reflect.Type) *codec {
	c, known := codecs.Load(t)
	if !known {
		c, _ = codecs.LoadOrStore(t, &codec{raw: newRawType(t), nests: nestingOf(t).unbounded})
	}
	return c.(*codec)
}

// Encode returns an error of class fault.Type for what gob cannot carry.
func Encode[T any](v T) ([]byte, error) {
	c := codecOf(reflect.TypeFor[T]())
	if c.raw != nil {
		return slices.Concat(c.raw.header, contents(c.raw, &v)), nil
	}
	// Through a pointer, so that a T that is an interface travels as one. It is to a copy, so that v stays off the heap.
	data, err := c.encodeGob(reflect.ValueOf(new(v)))
	if err != nil {
		return nil, fault.New(fault.Type, "cannot encode %v: %v", reflect.TypeFor[T](), err)
	}
	return data, nil
}

// Decode returns an error of class fault.Type unless data holds a T.
func Decode[T any](data []byte) (T, error) { return decode[T](data, false) }

// Adopt is Decode for a caller that gives data up, so that the result may lie in it.
func Adopt[T any](data []byte) (T, error) { return decode[T](data, true) }

func decode[T any](data []byte, mayKeep bool) (v T, err error) {
	if raw := codecOf(reflect.TypeFor[T]()).raw; raw != nil && raw.describes(data) {
		if data = data[len(raw.header):]; !mayKeep || !isAligned(data) {
			data = alignedCopy(data)
		}
		setContents(raw, &v, data)
		return v, nil
	}
	if bytes.HasPrefix(data, []byte{rawMark}) {
		data, err = rawToGob(data)
	}
	if err == nil {
		v, err = decodeGob[T](data)
	}
	if err != nil {
		return *new(T), fault.New(fault.Type, "cannot decode the message as %v: %v", reflect.TypeFor[T](), err)
	}
	return v, nil
}

// Plain encodes one of the library's own values, which cannot fail.
func Plain[T any](v T) []byte {
	data, _ := Encode(v)
	return data
}
