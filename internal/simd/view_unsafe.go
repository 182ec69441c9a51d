package simd

import "unsafe"

func sizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// isComplex128 is a constant in each instantiation: no other number is as wide.
func isComplex128[T Number]() bool { return sizeOf[T]() == 16 }

// as views the memory of s as elements of type U. Neither type may hold pointers.
func as[U, T any](s []T) []U {
	var (
		from T
		to   U
	)
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(s))), n)
}
