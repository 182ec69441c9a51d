// Package value turns Go values of any shape into bytes that travel, and back, with encoding/gob.
package value

import (
	"bytes"
	"encoding/gob"
	"reflect"

	"github.com/shmpi/shmpi/internal/fault"
)

// Encode returns an error of class fault.Type for what gob cannot carry.
func Encode[T any](v T) ([]byte, error) {
	for p := reflect.ValueOf(v); p.Kind() == reflect.Pointer; p = p.Elem() {
		if p.IsNil() { // on which gob would panic
			return nil, fault.New(fault.Type, "cannot encode a nil %v", p.Type())
		}
	}
	var data bytes.Buffer
	// Through a pointer, so that a T that is an interface travels as one.
	if err := gob.NewEncoder(&data).Encode(&v); err != nil {
		return nil, fault.New(fault.Type, "cannot encode %v: %v", reflect.TypeFor[T](), err)
	}
	return data.Bytes(), nil
}

// Decode returns an error of class fault.Type unless data holds a T.
func Decode[T any](data []byte) (v T, err error) {
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&v); err != nil {
		return *new(T), fault.New(fault.Type, "cannot decode the message as %v: %v", reflect.TypeFor[T](), err)
	}
	return v, nil
}

// Plain encodes one of the library's own values, which cannot fail.
func Plain[T any](v T) []byte {
	data, _ := Encode(v)
	return data
}
