package value

import (
	"reflect"
	"unsafe"
)

// In these functions T is a type that r stands for: a string, or a slice whose elements have no pointers.

// sliceHeader is the layout of a slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// contents views the memory that *v refers to. It must not be written.
func contents[T any](r *rawType, v *T) []byte {
	if r.isString {
		s := *(*string)(unsafe.Pointer(v))
		return unsafe.Slice(unsafe.StringData(s), len(s))
	}
	s := (*sliceHeader)(unsafe.Pointer(v))
	return unsafe.Slice((*byte)(s.data), s.len*r.size)
}

// setContents makes *v, which is zero, refer to data, which is aligned. An empty slice stays nil, as with gob.
func setContents[T any](r *rawType, v *T, data []byte) {
	switch n := len(data) / r.size; {
	case n == 0:
	case r.isString:
		*(*string)(unsafe.Pointer(v)) = unsafe.String(&data[0], n)
	default:
		*(*sliceHeader)(unsafe.Pointer(v)) = sliceHeader{unsafe.Pointer(&data[0]), n, n}
	}
}

// valueAt is setContents for a type that is known only at run time.
func valueAt(t reflect.Type, data []byte) reflect.Value {
	if t.Kind() == reflect.String {
		return reflect.ValueOf(string(data))
	}
	return reflect.SliceAt(t.Elem(), unsafe.Pointer(unsafe.SliceData(data)), len(data)/int(t.Elem().Size()))
}

func isAligned(data []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(data)))%rawAlign == 0
}

// alignedCopy relies on the allocator, which aligns a block to each power of two, up to 8, that divides its size.
func alignedCopy(data []byte) []byte {
	own := make([]byte, len(data))
	copy(own, data)
	return own
}
