package elem

import "unsafe"

// typeKey is the address of the runtime's description of *T, the first word of an interface value.
func typeKey[T any]() uintptr {
	var v any = (*T)(nil)
	return *(*uintptr)(unsafe.Pointer(&v))
}

// header is the layout of a slice.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// Bytes views s as bytes, with its spare capacity. unsafe.Slice would check for overflows that s rules out.
func Bytes[T any](s []T) []byte {
	size := int(unsafe.Sizeof(*new(T)))
	return *(*[]byte)(unsafe.Pointer(&header{unsafe.Pointer(unsafe.SliceData(s)), len(s) * size, cap(s) * size}))
}

// Slice views b, which is aligned for T, as the whole elements in it. T has no pointers and is not empty.
func Slice[T any](b []byte) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if cap(b) < size {
		return nil
	}
	return *(*[]T)(unsafe.Pointer(&header{unsafe.Pointer(unsafe.SliceData(b)), len(b) / size, cap(b) / size}))
}

// Offset is the distance in bytes from the start of whole to the start of part.
func Offset(whole, part []byte) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole))))
}

// Overlap reports whether a and b have a byte in common.
func Overlap(a, b []byte) bool {
	at := Offset(a, b)
	return at < len(a) && -at < len(b) && len(a) > 0 && len(b) > 0
}

// Same reports whether a and b are the same bytes of memory.
func Same(a, b []byte) bool { return len(a) == len(b) && Offset(a, b) == 0 }
