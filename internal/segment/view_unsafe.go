package segment

import "unsafe"

const memberSize = int(unsafe.Sizeof(Member{}))

// View lays a T over the start of mem, which is aligned for it. T holds no Go pointers.
func View[T any](mem []byte) *T {
	_ = mem[unsafe.Sizeof(*new(T))-1]
	return (*T)(unsafe.Pointer(unsafe.SliceData(mem)))
}

func members(mem []byte, n int) []Member { return unsafe.Slice(View[Member](mem), n) }
